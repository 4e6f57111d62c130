import pytest

from earmark.core.parallel import Workers
from earmark.core.storage.cache import Cache
from earmark.core.storage.cached_map import cached_map


@pytest.fixture
def cache(tmp_path):
    with Cache(tmp_path) as opened:
        yield opened


def mapped(work, jobs, cache, processes=1, **changes):
    options = {"key_of": str, "kind": "test", "activity": "Testing", "catch": ZeroDivisionError}
    with Workers(processes) as workers:
        return dict(cached_map(work, jobs, cache=cache, workers=workers, **options | changes))


def twelve_over(number):
    return 12 // number


def test_only_jobs_without_a_cached_result_are_run(cache):
    assert mapped(twelve_over, [2, 13], cache) == {2: 6, 13: 0}
    assert mapped(str, [2, 3, 13], cache) == {2: 6, 3: "3", 13: 0}


@pytest.mark.parametrize("processes", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_an_expected_error_is_a_result_and_is_not_cached(cache, processes):
    results = mapped(twelve_over, [0, 4], cache, processes, batch_size=1)
    assert isinstance(results[0], ZeroDivisionError)
    assert mapped(str, [0, 4], cache) == {0: "0", 4: 3}


def test_finished_work_is_kept_after_an_unexpected_error(cache):
    with pytest.raises(TypeError):
        mapped(twelve_over, [4, "six"], cache)
    assert cache.get("test", "4") == 3


def test_a_job_without_a_cache_key_is_always_run(cache):
    mapped(twelve_over, [4], cache, key_of=lambda job: None)
    assert mapped(str, [4], cache, key_of=lambda job: None) == {4: "4"}


def test_a_rejected_result_is_computed_and_stored_again(cache):
    mapped(twelve_over, [2, 4], cache)
    assert mapped(str, [2, 4], cache, is_valid=lambda job, result: result == 6) == {2: 6, 4: "4"}
    assert cache.get("test", "4") == "4"


def test_quick_results_are_stored_in_few_transactions(cache, monkeypatch):
    sizes = []
    monkeypatch.setattr(cache, "put_all", lambda kind, values: sizes.append(len(values)))
    mapped(str, range(450), cache)
    assert sizes == [200, 200, 50]


def test_a_slow_result_is_stored_before_the_next_job_starts(cache):
    def previous_plus_one(number):
        return (cache.get("test", str(number - 1)) or 0) + 1

    assert mapped(previous_plus_one, [1, 2, 3], cache, batch_size=1) == {1: 1, 2: 2, 3: 3}
