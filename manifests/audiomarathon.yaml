# AudioMarathon's ten tasks at the published sizes, and three more that need the whole clip.
# Edit the paths to point at your corpora. They are relative to this file. If a corpus is missing,
# the build says where to get it, and builds the other tasks.
#   earmark build audiomarathon.yaml -o audiomarathon --dry-run
name: audiomarathon
builder: audiomarathon
seed: 7
# splits: {dev: 0.1, test: 0.9}     # no speaker or recording is in two splits; the default is `test`

tasks:
  asr:                              # transcription; each clip is from one chapter, in reading order
    corpus: librispeech             # LibriSpeech-Long, or LibriSpeech itself
    path: librispeech-long/test-clean
    count: 204                      # the number of items; by default, as many as the corpus gives
    min_s: 90                       # all ten tasks accept these settings; these are the defaults
    max_s: 300
    rate_hz: 16000
    # loudness_lufs: -23            # bring every joined recording to the same loudness
    # gap_s: 0.3                    # silence between recordings, or use crossfade_s; not for scr

  scr:                              # questions about passages that are read aloud
    corpus: race
    path: RACE
    only: {subset: test}
    count: 820                      # counts questions; only their passages are synthesised
    speech:
      engine: piper                 # pip install '.[tts]'
      voices: [en_US-ljspeech-medium, en_US-john-medium, en_US-kristin-medium, en_US-norman-medium]
    # speech: {engine: coqui, model: tts_models/en/vctk/vits, voices: [p225, p226]}
    # speech: {engine: openai, model: tts-1, voices: [alloy, onyx], base_url: http://localhost:8000/v1}
    # check: {model: whisper:openai/whisper-small, max_word_error: 0.1}

  ser:                              # counting the named entities in speech
    corpus: slue
    path: slue-voxpopuli
    join_across_groups: true        # mix speakers, because most say too little to fill a clip
    max_s: 180
    count: 490

  asc:                              # acoustic scene; each clip has one location and one device
    corpus: tau
    path: TAU-urban-acoustic-scenes-2020-mobile-development
    max_s: 210
    count: 1145
    loudness_lufs: -23              # every clip gets this loudness, so its level reveals no label
    # To join clips as the paper's authors did, set loudness_lufs to null and add these:
    # packing: greedy
    # join_across_sequences: true
    # balance: none

  mc:                               # music genre
    corpus: gtzan
    path: GTZAN/Data/genres_original
    count: 120
    loudness_lufs: -23

  sed:                              # which sound event occurs
    corpus: desed
    path: DESED
    max_s: 150
    count: 254
    loudness_lufs: -23

  er:                               # emotion; each clip has one actor
    corpus: vesus
    path: VESUS
    max_s: 150
    count: 185
    loudness_lufs: -23

  sd:                               # whether the speech is real or partly synthetic
    corpus: had
    path: HAD
    only: {subset: train}
    count: 776
    loudness_lufs: -23

  sar:                              # age band; each clip has one speaker; needs a table of ages
    corpus: voxceleb
    path: VoxCeleb
    only: {subset: test}            # every selected file is read, and VoxCeleb has a million
    count: 959
    loudness_lufs: -23

  sgr:                              # gender; each clip has one speaker
    corpus: voxceleb
    path: VoxCeleb
    only: {subset: test}
    count: 1614
    loudness_lufs: -23

  # These tasks are not in the paper. They accept any labelled corpus, including your own
  # (corpus: folder, or corpus: table).
  needle:                           # when is a sound heard?
    corpus: tau
    path: TAU-urban-acoustic-scenes-2020-mobile-development
    lengths_s: [90, 180, 300]
    depths: 5
    repeats: 8                      # items = lengths x depths x repeats
    evidence_s: 5
    snr_db: [0, 6, 12]              # how far the evidence lies above the background
  count:                            # how many times is a sound heard?
    corpus: desed
    path: DESED
  order:                            # in which order are the sounds heard?
    corpus: gtzan
    path: GTZAN/Data/genres_original
