# STAR-Bench: 951 perception items, and simulated reasoning items. These settings need no corpus.
#   earmark build starbench.yaml -o starbench
#   earmark eval starbench --model signal -o runs/signal
name: starbench
builder: starbench
seed: 7                     # another seed gives other tones, scenes and answers

tasks:
  perception:               # every value below is the default, so `perception: {}` is the same
    # only: [range_azimuth, sensitivity_pitch]
    balance_keys: false     # true makes all answers equally common, but changes the item counts
    range_audiogram:        # one item for each frequency at each level
      frequencies_hz: [250, 500, 750, 1000, 1500, 2000, 3000, 4000, 5000, 6000, 8000]
      levels_db_hl: [10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70]    # all fit 16 bits
      catch_trials: 0       # how many silent clips to add
    range_azimuth:          # a grid gives the number of items for each value; 90 is to the right
      grid: {30: 12, 60: 12, 120: 12, 150: 12, 210: 12, 240: 12, 300: 12, 330: 12}
      distance_m: 1
    range_elevation:
      grid: {-75: 12, -45: 12, -15: 12, 15: 12, 45: 12, 75: 12}
      distance_m: 1
      level_within_deg: 30
    range_distance:         # metres; keep away from 3 and 8, where the options meet
      grid: {1: 6, 1.5: 6, 2: 5, 4: 6, 5: 6, 6: 5, 9.5: 5, 10: 6, 10.5: 6}
    sensitivity_pitch:      # for a difference of 0, the answer is "the same"
      differences: [0, 50, 100, 200, 400, 1200]     # cents
      pairs_per_difference: 20
    sensitivity_loudness:
      differences: [0, 4, 8, 12, 24, 48]            # decibels
      pairs_per_difference: 20
    sensitivity_duration:
      differences: [0, 20, 50, 100, 150, 200]       # percent longer
      pairs_per_difference: 20
    sensitivity_azimuth:    # degrees apart; under 45 counts as "the same"
      grid: {30: 60, 60: 12, 90: 12, 120: 12, 150: 12, 180: 12}
      distance_m: 2
    sensitivity_elevation:
      grid: {15: 18, 90: 17, 120: 17, 150: 12}
      distance_m: 1
    sensitivity_distance:   # metres apart; under 3 counts as "the same"
      grid: {1: 6, 2: 6, 4: 6, 5: 6, 6: 6, 7: 6, 8: 5, 9: 4}
      farthest_m: 10
    binaural:               # the simulated head and rooms; `spatial` accepts this setting too
      # sofa: my-head.sofa  # your own head responses, instead of MIT's KEMAR
      # sources: my-sounds  # recordings without reverberation, in a sub-folder for each label
      unmeasured: nearest   # or `error`; for unmeasured directions (in KEMAR, below -40 degrees)
      source_s: 2.4
      gain_db: -6
      rooms:                # a room also takes absorption, max_order, late_gain and late_after_s
        small: {size_m: [4, 3.5, 2.8], listeners_m: [[2.1, 1.6, 1.4], [1.4, 2.1, 1.5]]}
        medium: {size_m: [8, 6, 3.5], listeners_m: [[3.8, 2.8, 1.5], [1.5, 3.4, 1.6]]}
        large: {size_m: [20, 15, 8], listeners_m: [[9, 7, 1.6], [4, 9, 1.5]]}

  temporal:
    simulated: 60           # sounds of a passing engine, for which the right order is certain
    # corpus: clotho        # or fsd50k, folder, table; items from a corpus need review
    # path: clotho
    # max_items: 900
    # funnel:
    #   min_s: 6
    #   max_s: 60
    #   gap_s: 0.3
    #   min_change_db: 3  # a recording that varies less is stationary
    #   max_repetition: 0.5     # one that repeats itself more closely is a loop
    #   text_model: {model: "openai:NAME", base_urls: ["http://localhost:8000/v1"]}
    #   audio_model: {model: "openai:NAME", base_urls: ["http://localhost:8001/v1"]}

  spatial:
    simulated: 90           # scenes of sounds over a background, still or moving
    snr_db: [5, 15, 25]     # how far the sounds lie above the background
    margin_deg: 30          # a question is asked only if its answer is clear by this many degrees
    # corpus: starss23
    # path: STARSS23
    # sheet: questions.csv  # columns: url, start, end, category, question, choices, answer
