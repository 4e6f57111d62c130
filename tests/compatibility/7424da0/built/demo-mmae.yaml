# With no corpus, the scenes are mixed from synthesised sounds.
name: demo-mmae
builder: mmae
seed: 7
tasks:
  procedural:
    items: 12
    duration_s: 6
