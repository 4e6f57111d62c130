# A few items of each task. `earmark init starbench` writes the full manifest.
name: demo-starbench
builder: starbench
seed: 7
tasks:
  perception:
    range_audiogram: {frequencies_hz: [500, 1000, 4000], levels_db_hl: [10, 20, 50, 80]}
    range_azimuth: {grid: {60: 2, 150: 2, 240: 2, 330: 2}}
    range_elevation: {grid: {-40: 1, 0: 1, 60: 1}}
    range_distance: {grid: {1: 1, 5: 1, 10: 1}}
    sensitivity_pitch: {differences: [0, 50, 400], pairs_per_difference: 2}
    sensitivity_loudness: {differences: [0, 4, 24], pairs_per_difference: 2}
    sensitivity_duration: {differences: [0, 20, 100], pairs_per_difference: 2}
    sensitivity_azimuth: {grid: {30: 2, 120: 2}}
    sensitivity_elevation: {grid: {10: 1, 90: 2}}
    sensitivity_distance: {grid: {1: 1, 7: 2}}
    binaural: {source_s: 1.2}
  temporal: {simulated: 3}
  spatial: {simulated: 6, binaural: {source_s: 1.2}}
