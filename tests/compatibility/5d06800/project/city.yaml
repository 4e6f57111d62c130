name: city
builder: audiomarathon
seed: 3
tasks:
  asc: {corpus: folder, path: scenes, min_s: 0.1, max_s: 0.1, rate_hz: 8000}
review:
  stages:
    - {name: correction, queue: correct}
