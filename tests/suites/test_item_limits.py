"""A manifest that asks for absurdly many items is refused while it is read."""

import pytest

from earmark import InputError
from earmark.builders.manifest import read_manifest
from tests.support.corpora import write_manifest

BILLION = 10**9
CORPUS = {"corpus": "folder", "path": "."}
HALL = {"size_m": [BILLION, 9, 9], "listeners_m": [[2, 2, 2]]}
WIDE_GRID = {"frequencies_hz": list(range(20, 2020)), "levels_db_hl": list(range(100))}


@pytest.mark.parametrize(
    ("builder", "tasks"),
    [
        ("audiomarathon", {"needle": CORPUS | {"repeats": BILLION}}),
        ("audiomarathon", {"order": CORPUS | {"repeats": 50_000}}),
        ("audiomarathon", {"count": CORPUS | {"lengths_s": [BILLION]}}),
        ("audiomarathon", {"asc": CORPUS | {"count": BILLION}}),
        ("starbench", {"spatial": {"simulated": BILLION}}),
        ("starbench", {"spatial": {"binaural": {"rooms": {"hall": HALL}}}}),
        ("starbench", {"temporal": {"simulated": BILLION}}),
        ("starbench", {"temporal": CORPUS | {"max_items": BILLION}}),
        ("starbench", {"perception": {"range_audiogram": {"catch_trials": BILLION}}}),
        ("starbench", {"perception": {"range_audiogram": WIDE_GRID}}),
        ("starbench", {"perception": {"range_azimuth": {"grid": {30: BILLION}}}}),
        ("starbench", {"perception": {"sensitivity_pitch": {"pairs_per_difference": BILLION}}}),
    ],
)
def test_the_limit_is_named(tmp_path, builder, tasks):
    with pytest.raises(InputError, match=r"100,000|86400|at most 500 m"):
        read_manifest(write_manifest(tmp_path, tasks, builder))
