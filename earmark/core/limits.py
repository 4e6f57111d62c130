"""Limits on the size of inputs. Each is far above normal use, and is checked before work starts."""

#: The clips of published benchmarks last a few minutes at most.
LONGEST_CLIP_S = 24 * 3600
#: The limit for a table, a JSON file or an unpacked workbook. Real tables are under 100 MB.
LARGEST_TEXT_BYTES = 1_000_000_000
#: The limit for one worksheet, including the empty cells within its used range.
MOST_CELLS = 50_000_000
LARGEST_YAML_BYTES = 1_000_000
#: A YAML alias is counted every time that it is used.
MOST_YAML_VALUES = 200_000
DEEPEST_YAML = 30
DEEPEST_JSON = 100
