# AudioMarathon's ten tasks at the published sizes, and three more that need the whole clip.
# Point the paths at your corpora (they are relative to this file). For a corpus that is missing,
# the build says where to get it, and builds the other tasks.
#   earmark build audiomarathon.yaml -o audiomarathon --dry-run
name: audiomarathon
builder: audiomarathon
seed: 7
# splits: {dev: 0.1, test: 0.9}     # divided by group; without this line, all is `test`

tasks:
  asr:                              # transcription, a chapter at a time in reading order
    corpus: librispeech             # LibriSpeech-Long, or LibriSpeech itself
    path: librispeech-long/test-clean
    count: 204                      # without it, all that the corpus yields
    min_s: 90                       # the ten tasks all take these; they are the defaults
    max_s: 300
    rate_hz: 16000
    # loudness_lufs: -23            # bring every piece to one loudness
    # gap_s: 0.3                    # or crossfade_s; not for scr, which joins nothing

  scr:                              # comprehension of passages that are spoken aloud
    corpus: race
    path: RACE
    only: {subset: test}
    count: 820                      # questions; only the passages that they need are spoken
    speech:
      engine: piper                 # pip install '.[tts]'
      voices: [en_US-ljspeech-medium, en_US-john-medium, en_US-kristin-medium, en_US-norman-medium]
    # speech: {engine: coqui, model: tts_models/en/vctk/vits, voices: [p225, p226]}
    # speech: {engine: openai, model: tts-1, voices: [alloy, onyx], base_url: http://localhost:8000/v1}
    # check: {model: whisper:openai/whisper-small, max_word_error: 0.1}

  ser:                              # how many named entities
    corpus: slue
    path: slue-voxpopuli
    join_across_groups: true        # most speakers say too little for a clip of their own
    max_s: 180
    count: 490

  asc:                              # acoustic scene, one location and one device a clip
    corpus: tau
    path: TAU-urban-acoustic-scenes-2020-mobile-development
    max_s: 210
    count: 1145
    # The published rule instead:
    # packing: greedy
    # join_across_sequences: true
    # balance: none

  mc:                               # music genre
    corpus: gtzan
    path: GTZAN/Data/genres_original
    count: 120

  sed:                              # which sound event occurs
    corpus: desed
    path: DESED
    max_s: 150
    count: 254

  er:                               # emotion, one actor a clip
    corpus: vesus
    path: VESUS
    max_s: 150
    count: 185

  sd:                               # real, or partly synthetic
    corpus: had
    path: HAD
    only: {subset: train}
    count: 776

  sar:                              # age band, one speaker a clip; needs an age table
    corpus: voxceleb
    path: VoxCeleb
    only: {subset: test}            # every admitted file is read once, so narrow a million
    count: 959

  sgr:                              # gender, one speaker a clip
    corpus: voxceleb
    path: VoxCeleb
    only: {subset: test}
    count: 1614

  # Beyond the paper. Any labelled corpus will do, your own included (corpus: folder, or table).
  needle:                           # when is a sound heard?
    corpus: tau
    path: TAU-urban-acoustic-scenes-2020-mobile-development
    lengths_s: [90, 180, 300]
    depths: 5
    repeats: 8                      # items = lengths x depths x repeats
    evidence_s: 5
  count:                            # how many times?
    corpus: desed
    path: DESED
  order:                            # which came first?
    corpus: gtzan
    path: GTZAN/Data/genres_original
