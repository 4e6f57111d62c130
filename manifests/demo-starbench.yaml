# A corner of each grid; `earmark init starbench` writes the whole.
name: demo-starbench
builder: starbench
seed: 7
tasks:
  perception:
    only: [range_audiogram, sensitivity_pitch, sensitivity_loudness, sensitivity_duration]
    range_audiogram: {frequencies_hz: [500, 1000, 4000], levels_db_hl: [50, 60, 70, 80]}
    sensitivity_pitch: {pairs_per_difference: 2}
    sensitivity_loudness: {pairs_per_difference: 2}
    sensitivity_duration: {pairs_per_difference: 2}
