# STAR-Bench's tone tasks: 503 items that need no corpus.
#   earmark build starbench.yaml -o starbench
name: starbench
builder: starbench
seed: 7                     # another seed draws other tones and other keys

tasks:
  perception:               # every value below is the default; `perception: {}` says the same
    range_audiogram:        # one item for each frequency at each level
      frequencies_hz: [125, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000]
      levels_db_hl: [-10, 0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110]
    sensitivity_pitch:      # a difference of 0 is the control, whose key is "the same"
      differences: [0, 50, 100, 200, 400, 1200]     # cents
      pairs_per_difference: 20
    sensitivity_loudness:
      differences: [0, 4, 8, 12, 24, 48]            # decibels
      pairs_per_difference: 20
    sensitivity_duration:
      differences: [0, 20, 50, 100, 150, 200]       # percent longer
      pairs_per_difference: 20
