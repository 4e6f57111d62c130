# `earmark demo` synthesises the folder `sounds`, with one sub-folder per label.
name: demo-audiomarathon
builder: audiomarathon
seed: 7
tasks:
  sed: {corpus: folder, path: sounds, max_s: 120, count: 8}
  needle: {corpus: folder, path: sounds, lengths_s: [90, 150], depths: 3, repeats: 1}
