"""How large an input may be. Each limit lies far above real use, and is checked before the work."""

#: AudioMarathon's longest clip is 5 minutes.
LONGEST_CLIP_S = 24 * 3600
#: A table, a JSON file or an unpacked workbook. The largest real table is under 100 MB.
LARGEST_TEXT_BYTES = 1_000_000_000
#: Of a worksheet, empty ones within its extent included.
MOST_CELLS = 50_000_000
LARGEST_YAML_BYTES = 1_000_000
#: Counting an alias each time that it is used.
MOST_YAML_VALUES = 200_000
DEEPEST_YAML = 30
