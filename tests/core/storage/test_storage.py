import os

import pytest

from earmark import EarmarkError, InputError
from earmark.core.errors import import_extra
from earmark.core.parallel import Workers
from earmark.core.records import Record
from earmark.core.storage.cache import Cache
from earmark.core.storage.files import write_lines
from earmark.core.storage.folders import OutputFolder
from earmark.core.storage.jsonl import Log


class Entry(Record):
    text: str


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    def lines():
        yield "new"
        raise OSError(28, "No space left on device")

    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(OSError, match=r"a\.txt"):
        write_lines(tmp_path / "a.txt", lines())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(("tail", "kept"), [(b'{"text": "\xe4\xb8', []), (b'{"text":"b"}', ["b"])])
def test_a_log_survives_a_last_line_without_its_end(tmp_path, tail, kept):
    log = Log(tmp_path / "log.jsonl", Entry)
    log.path.write_bytes(b'{"text":"a"}\n' + tail)
    assert [entry.text for entry in log.read()] == ["a", *kept]
    log.append(Entry(text="c\u2028d"))
    assert [entry.text for entry in log.read()] == ["a", *kept, "c\u2028d"]


def test_damage_inside_a_log_is_named(tmp_path):
    (tmp_path / "log.jsonl").write_text('{"text":"a"}\n???\n{"text":"b"}\n')
    with pytest.raises(InputError, match="line 2"):
        Log(tmp_path / "log.jsonl", Entry).read()


def test_a_damaged_cache_index_starts_afresh():
    with Cache() as cache:
        cache.put("kind", "key", [1])
    (cache.root / "facts.sqlite").write_bytes(b"garbage" * 999)
    with Cache() as cache:
        assert cache.get("kind", "key") is None
        cache.put("kind", "key", [2])
        assert cache.get("kind", "key") == [2]


@pytest.mark.slow
def test_a_folder_serves_one_command_at_a_time(tmp_path):
    first, second = OutputFolder(tmp_path, "run"), OutputFolder(tmp_path, "run")
    with first.claimed(), pytest.raises(InputError, match="another Earmark command"):
        second.claimed().__enter__()


def test_work_leaves_this_process():
    with Workers(2) as workers:
        results = dict(workers.run(lambda job: (job * 2, os.getpid()), range(9), "Doubling"))
    assert {job: doubled for job, (doubled, _) in results.items()} == {n: 2 * n for n in range(9)}
    assert os.getpid() not in {process for _, process in results.values()}


def test_a_dying_worker_is_an_error_not_a_hang():
    with pytest.raises(EarmarkError, match="worker process died"), Workers(2) as workers:
        list(workers.run(os._exit, [1, 1], "Dying"))


def test_a_missing_extra_names_the_install_command():
    with pytest.raises(InputError, match=r"pip install '\.\[local\]'"):
        import_extra("a_module_that_is_absent", "local")
