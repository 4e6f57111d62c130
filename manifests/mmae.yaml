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
    snr_db: [5, 10, 15]       # how far each sound lies above the background
    language: en              # or zh

  music:                      # change a chord, the key, the tempo, an instrument or the sections
    # midi: songs             # a folder of MIDI files; by default, simple pieces are composed
    # soundfont: TimGM6mb.sf2 # real instruments; it needs: pip install 'earmark[soundfont]'
    items: 40
    section_s: 3              # a clip has three sections of about this length

  # speech:                   # remove, censor or swap words of real recordings, or change pauses
  #   corpus: librispeech     # without word times, it needs: pip install 'earmark[align]'
  #   path: LibriSpeech/dev-clean
  #   items: 48

  # spoken:                   # delete, insert or replace a word, or change the voice
  #   type: speech            # it needs: pip install 'earmark[tts,local]'
  #   sentences: mine.txt     # one on each line; there is also a built-in set
  #   items: 48
  #   speech: {engine: piper, voices: [en_US-ljspeech-medium, en_US-john-medium]}
  #   recogniser: whisper:openai/whisper-small
