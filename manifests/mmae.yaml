# Editing items of two kinds. Take out the task that you have no use for.
# MMAE's own 2,000 items link to no videos; for those, use `earmark import MMAE-meta.json`.
#   earmark build mmae.yaml -o mmae --dry-run
name: mmae
builder: mmae
seed: 7

tasks:
  collected:                  # clips and instructions that people chose, as in the paper
    sheet: edits.csv          # url or path, timestamp, instruction, modality, complexity, operations
    # rate_hz: 16000          # by default a clip keeps its source's rate and channels
    # channels: 1

    most_rubrics: 8           # of each category, in a draft

    # caption:                # an audio model that describes each clip
    #   model: openai:Qwen3-Omni-30B-A3B-Captioner
    #   base_urls: [http://127.0.0.1:8001/v1]
    # draft:                  # a text model that writes rubrics from the captions
    #   model: openai:NAME
    #   base_urls: [http://127.0.0.1:8000/v1]

    targets:                  # the paper's shares of 2,000 items
      modality:
        sound: 424
        music: 426
        speech: 426
        sound-music: 179
        sound-speech: 195
        music-speech: 175
        sound-music-speech: 175
      complexity:
        single: 1003
        multi-part: 200
        multi-instruction: 226
        multi-audio: 178
        multi-round: 194
        multi-hop: 199
      operation:              # of the items with one operation; the rest have several
        local addition: 160
        local removal: 172
        local replacement: 250
        local extraction: 236
        local alteration: 192
        global background change: 162
        global foreground change: 254
        global alteration: 194

  procedural:                 # scenes edited by recipe, with true targets and signal checks
    # corpus: folder          # one sub-folder a label; without a corpus, synthesised sounds
    # path: stems
    # music: [guitar, piano]  # labels that are not plain sounds
    # speech: [woman speaking]
    items: 240
    duration_s: 10
    rate_hz: 16000
