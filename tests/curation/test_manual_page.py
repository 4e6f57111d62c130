from pathlib import Path

import pytest

import earmark
from tests.support.corpora import write_noise
from tests.support.curation import answers
from tests.support.manual import block_in


@pytest.mark.slow
def test_from_one_version_to_the_next(follow, tmp_path, imported):
    def record(*numbers):
        for label in ("bus", "metro", "park", "tram"):
            for number in numbers:
                write_noise(tmp_path / f"scenes/{label}/{number}.wav", 4)

    def write_errata_and_get_more_recordings():
        buses = [id_ for id_, answer in answers("city").items() if answer == "bus"]
        sheet = block_in("docs/maintainer/curating.md", "csv")
        Path("errata.csv").write_text(sheet.replace("ID_A", buses[0]).replace("ID_B", buses[1]))
        record(2)

    Path("city.yaml").write_text(block_in("docs/maintainer/curating.md", "yaml"))
    record(0, 1)
    follow(
        "docs/maintainer/curating.md",
        {"OTHER": imported},
        {"fix": write_errata_and_get_more_recordings},
    )
    assert "The bell of a tram is heard." in Path("v1.1/README.md").read_text()
    assert len(earmark.open_benchmark("both").items) == 8
