# STAR-Bench: 951 perception items, and simulated reasoning items. It needs no corpus as it stands.
#   earmark build starbench.yaml -o starbench
#   earmark eval starbench --model signal -o runs/signal
name: starbench
builder: starbench
seed: 7                     # another seed draws other tones, scenes and keys

tasks:
  perception:               # every value below is the default; `perception: {}` says the same
    # only: [range_azimuth, sensitivity_pitch]
    balance_keys: false     # true: no constant answer beats chance, at the cost of other counts
    range_audiogram:        # one item for each frequency at each level
      frequencies_hz: [125, 250, 500, 750, 1000, 1500, 2000, 3000, 4000, 6000, 8000]
      levels_db_hl: [-10, 0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110]
      catch_trials: 0       # silent clips
    range_azimuth:          # a grid maps each value to its number of items; 90 is to the right
      grid: {30: 12, 60: 12, 120: 12, 150: 12, 210: 12, 240: 12, 300: 12, 330: 12}
      distance_m: 1
    range_elevation:
      grid: {-75: 12, -45: 12, -15: 12, 15: 12, 45: 12, 75: 12}
      distance_m: 1
      level_within_deg: 20
    range_distance:         # metres
      grid: {1: 6, 2: 6, 3: 6, 4: 6, 5: 6, 6: 6, 7: 6, 8: 3, 9: 3, 10: 3}
    sensitivity_pitch:      # a difference of 0 is the control, whose key is "the same"
      differences: [0, 50, 100, 200, 400, 1200]     # cents
      pairs_per_difference: 20
    sensitivity_loudness:
      differences: [0, 4, 8, 12, 24, 48]            # decibels
      pairs_per_difference: 20
    sensitivity_duration:
      differences: [0, 20, 50, 100, 150, 200]       # percent longer
      pairs_per_difference: 20
    sensitivity_azimuth:    # degrees apart; under 45 is "the same"
      grid: {30: 20, 60: 20, 90: 20, 120: 20, 150: 20, 180: 20}
      distance_m: 2
    sensitivity_elevation:
      grid: {15: 18, 90: 17, 120: 17, 150: 12}
      distance_m: 1
    sensitivity_distance:   # metres apart; under 3 is "the same"
      grid: {1: 6, 2: 6, 4: 6, 5: 6, 6: 6, 7: 6, 8: 5, 9: 4}
      farthest_m: 10
    binaural:               # `spatial` takes the same key
      # sofa: my-head.sofa  # instead of KEMAR
      # sources: my-sounds  # a folder of dry recordings, instead of synthesised ones
      unmeasured: nearest   # or `error`; KEMAR has nothing below -40 degrees
      source_s: 2.4
      gain_db: -6
      rooms:                # a room also takes absorption, max_order, late_gain and late_after_s
        small: {size_m: [4, 3.5, 2.8], listeners_m: [[2.1, 1.6, 1.4], [1.4, 2.1, 1.5]]}
        medium: {size_m: [8, 6, 3.5], listeners_m: [[3.8, 2.8, 1.5], [1.5, 3.4, 1.6]]}
        large: {size_m: [20, 15, 8], listeners_m: [[9, 7, 1.6], [4, 9, 1.5]]}

  temporal:
    simulated: 60           # passing engines, whose order is certain
    # corpus: clotho        # or fsd50k, folder, table; these items await review
    # path: clotho
    # max_items: 900
    # funnel:
    #   min_s: 6
    #   max_s: 60
    #   gap_s: 0.3
    #   text_model: {model: "openai:NAME", base_urls: ["http://localhost:8000/v1"]}
    #   audio_model: {model: "openai:NAME", base_urls: ["http://localhost:8001/v1"]}

  spatial:
    simulated: 90           # scenes of three sounds, still or moving
    margin_deg: 30          # a question is asked only if its answer is this clear
    # corpus: starss23
    # path: STARSS23
    # sheet: questions.csv  # url, start, end, category, question, choices, answer
