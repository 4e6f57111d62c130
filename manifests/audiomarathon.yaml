# Long-audio tasks in AudioMarathon's manner: recordings joined into clips of 90 to 300 s.
# Point the paths at your corpora (they are relative to this file), and delete the tasks you lack.
#   earmark build audiomarathon.yaml -o audiomarathon --dry-run
name: audiomarathon
builder: audiomarathon
seed: 7
# splits: {dev: 0.1, test: 0.9}     # divided by group; without this line, all is `test`

tasks:
  asr:                              # transcription
    corpus: librispeech
    path: LibriSpeech/test-clean
    min_s: 90                       # every task takes these; they are the defaults
    max_s: 300
    rate_hz: 16000
  mc:                               # music genre
    corpus: folder                  # one sub-folder per label
    path: genres
    options: 4
  asc:                              # acoustic scene
    corpus: table                   # columns: path, label, and optionally group, start, end
    path: scenes.csv
  # The other label tasks: sed (sound events), er (emotion), sd (real or fake), sar (age),
  # sgr (gender).
