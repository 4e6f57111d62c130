import pytest

from tests.support.listeners import beeps_and_hisses


@pytest.fixture(scope="session")
def sounds(tmp_path_factory):
    """Twelve items that the stand-in listener gets right."""
    return beeps_and_hisses(tmp_path_factory.mktemp("sounds"))
