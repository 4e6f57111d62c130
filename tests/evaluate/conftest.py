import pytest

import earmark
from tests.support.listeners import beeps_and_hisses
from tests.support.question_tables import hear_pitch, tone_rows, write_csv


@pytest.fixture(scope="session")
def sounds(tmp_path_factory):
    """Twelve items that the stand-in listener gets right."""
    return beeps_and_hisses(tmp_path_factory.mktemp("sounds"))


@pytest.fixture
def tones(tmp_path):
    """A CSV file of eight questions that `hear_pitch` gets right."""
    return write_csv(tmp_path / "tones.csv", tone_rows(tmp_path))


@pytest.fixture
def ask(tones, tmp_path):
    def run(model=hear_pitch, benchmark=tones, name="run", **keywords):
        return earmark.evaluate_model(
            benchmark, model, tmp_path / name, embed_minutes=0, **keywords
        )

    return run
