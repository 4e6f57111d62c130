name: stored
builder: audiomarathon
seed: 3
tasks:
  asc: {corpus: folder, path: recordings, min_s: 0.2, max_s: 0.2, rate_hz: 8000}
review:
  stages:
    - {name: correction, queue: correct}
    - {name: inspection, queue: verify, on_failure: revise}
