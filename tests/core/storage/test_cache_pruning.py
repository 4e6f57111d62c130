import os
import time

import pytest

from earmark.core.storage.cache import Cache


@pytest.fixture
def cache():
    """Four clips of 1 kB, unused for 0 to 30 days, a video and a reply."""
    with Cache() as cache:
        for kind, days in [*(("clips", days) for days in (0, 10, 20, 30)), ("videos", 99)]:
            path = cache.path(kind, f"{days:02}", "")
            path.parent.mkdir(parents=True)
            path.write_bytes(bytes(1000))
            os.utime(path, (time.time() - days * 86400 - 1,) * 2)
        cache.put("reply/1", "paid", {"text": "B"})
        cache.put("videos", "link", "99")
        yield cache


def left(cache):
    return sorted(int(path.name) for path in cache.root.glob("*/??/*"))


def test_show_lists_each_kind(cache, cli):
    rows = [line.split()[:2] for line in cli("cache", "show").out.splitlines()[2:]]
    assert rows == [["clips", "4"], ["videos", "1"], ["replies", "1"], ["facts", "0"]]


@pytest.mark.parametrize(
    ("flags", "kept"),
    [
        ([], [99]),
        (["--dry-run"], [0, 10, 20, 30, 99]),
        (["--older-than", 15], [0, 10, 99]),
        (["--keep-gb", 3e-6], [0, 10, 20, 99]),
        (["--kind", "videos", "--kind", "facts"], [0, 10, 20, 30]),
    ],
)
def test_prune_spares_what_was_not_named(flags, kept, cache, cli):
    assert cli("cache", "prune", *flags).status == 0
    assert (left(cache), cache.get("reply/1", "paid")) == (kept, {"text": "B"})


def test_replies_go_only_by_name(cache, cli):
    assert "Did you mean 'replies'?" in cli("cache", "prune", "--kind", "reply").err
    assert cli("cache", "prune", "--kind", "replies", "--older-than", 3).status == 2
    cli("cache", "prune", "--kind", "replies")
    assert (cache.get("reply/1", "paid"), cache.get("videos", "link")) == (None, "99")


def test_a_flipped_bit_in_a_stored_reply_is_not_served(cache):
    cache.close()
    (index,) = cache.root.glob("*.sqlite")
    content = index.read_bytes()
    assert b'"B"' in content
    index.write_bytes(content.replace(b'"B"', b'"C"'))
    assert cache.get("reply/1", "paid") is None
