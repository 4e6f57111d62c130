# Audio editing items of four kinds. Remove the tasks that you do not need.
# MMAE's own 2,000 items have no video links, so use `earmark import MMAE-meta.json` for them.
#   earmark build mmae.yaml -o mmae --dry-run
name: mmae
builder: mmae
seed: 7

tasks:
  collected:                  # clips and instructions that people chose, as in the paper
    sheet: edits.csv          # its columns are url (or path), timestamp, instruction, modality,
                              # complexity and operations
    # rate_hz: 16000          # by default a clip keeps its source's rate and channels
    # channels: 1

    most_rubrics: 8           # the most rubrics of each category that a model may draft

    # caption:                # an audio model that describes each clip
    #   model: openai:Qwen3-Omni-30B-A3B-Captioner
    #   base_urls: [http://127.0.0.1:8001/v1]
    # draft:                  # a text model that writes rubrics from the captions
    #   model: openai:NAME
    #   base_urls: [http://127.0.0.1:8000/v1]

    targets:                  # how many items you want; these are the paper's shares of 2,000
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
      operation:              # the paper's counts for items that have only one operation
        local addition: 160
        local removal: 172
        local replacement: 250
        local extraction: 236
        local alteration: 192
        global background change: 162
        global foreground change: 254
        global alteration: 194

  procedural:                 # scenes that Earmark mixes and edits, so the right result is known
    # corpus: folder          # one sub-folder for each label; by default, sounds are synthesised
    # path: stems
    # music: [guitar, piano]  # the labels that count as music, and as speech
    # speech: [woman speaking]
    items: 240
    duration_s: 10
    rate_hz: 16000

  music:                      # remove or isolate an instrument, repeat a section, or swap two
    # corpus: table           # path, label (the instrument) and group (the song); by default,
    # path: instruments.csv   # instruments are synthesised
    items: 40
    section_s: 3              # a clip has three sections

  # speech:                   # delete, insert or replace a word, or change the voice
  #   items: 48               # it needs: pip install 'earmark[tts,local]'
  #   speech: {engine: piper, voices: [en_US-ljspeech-medium, en_US-john-medium]}
  #   recogniser: whisper:openai/whisper-small
