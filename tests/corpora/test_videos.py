"""The real yt-dlp against a site on loopback. Only video sites' own messages are canned."""

import pytest

from earmark.core.storage.cache import Cache
from earmark.corpora import downloader, videos
from earmark.corpora.downloader import FetchFailed, Fetching, explain_failure
from earmark.corpora.links import parse_link
from earmark.corpora.videos import Videos
from tests.support.videos import HANG, ladder_video

BOT_CHECK = "ERROR: [youtube] abc: Sign in to confirm you’re not a bot. Use --cookies"
# yt-dlp builds these two messages in its YouTube extractor.
RATE_LIMIT = (
    "ERROR: [youtube] abc: Video unavailable. This content isn't available, try again later. The "
    "current session has been rate-limited by YouTube for up to an hour."
)
CAPTCHA = (
    "ERROR: [youtube] abc: Video unavailable. YouTube is requiring a captcha challenge before "
    "playback"
)


@pytest.fixture
def fetch(tmp_path):
    def run(*urls, **settings):
        links = [parse_link(url, tmp_path) for url in urls]
        with Cache() as cache:
            store = Videos(cache)
            store.fetch(links, Fetching(**settings))
            return [store.failures.get(link) or store.find(link).read_bytes() for link in links]

    return run


@pytest.mark.slow
def test_each_loss_has_its_reason_and_a_rerun_fetches_only_those(site, fetch, tmp_path):
    video = ladder_video(tmp_path / "a.mp4", 2).read_bytes()
    pages = {"good.mp4": video, "walled.mp4": 403, "gone.mp4": 410, "slow.mp4": HANG}
    urls = [site.publish(name, page) for name, page in pages.items()]
    good, walled, gone, slow = fetch(*urls, timeout_s=2)
    assert good == video
    assert "needs a sign-in" in walled
    assert "removed" in gone
    assert "stalled" in slow

    site.requests.clear()
    site.publish("gone.mp4", video)
    assert fetch(urls[0], urls[2]) == [video, video]
    assert set(site.asked_for) == {"/gone.mp4"}


@pytest.mark.slow
def test_nothing_of_a_playlist_is_fetched(site, fetch):
    entries = "".join(
        f'<item><title>{n}</title><enclosure url="{site.publish(f"{n}.mp4", b"x")}"/></item>'
        for n in "ab"
    )
    feed = site.publish("feed", f'<?xml version="1.0"?><rss><channel>{entries}</channel></rss>')
    page = site.publish("page", '<video src="a.mp4"></video><video src="b.mp4"></video>')
    assert all("playlist" in reason for reason in fetch(feed, page))
    assert set(site.asked_for) == {"/feed", "/page"}


@pytest.mark.slow
def test_cookies_are_sent_and_their_file_is_left_alone(site, fetch, tmp_path):
    jar = tmp_path / "cookies.txt"
    jar.write_text(text := "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tme\tyes\n")
    assert fetch(site.publish("a.mp4", b"sound"), cookies=jar) == [b"sound"]
    assert {headers["Cookie"] for _, headers in site.requests} == {"me=yes"}
    assert jar.read_text() == text


@pytest.mark.slow
def test_a_download_stops_at_the_size_limit(site, fetch):
    url = site.publish("endless.mp4", bytes(5_000_000))
    [reason] = fetch(url, max_size="20kB", rate_limit="300kB")
    assert "larger than 20.0KB" in reason


def test_the_link_comes_after_the_options_and_the_rate_is_shared():
    command = downloader.command("http://127.0.0.1/a", Fetching(rate_limit="1MB", concurrency=4))
    assert command[-2:] == ["--", "http://127.0.0.1/a"]
    assert "--limit-rate=250000" in command


@pytest.mark.parametrize(
    ("log", "reason"),
    [
        (BOT_CHECK, "blocked this machine as a bot"),
        ("ERROR: [youtube] abc: Private video. Sign in if you've been granted access", "private;"),
        ("ERROR: [youtube] abc: Sign in to confirm your age.", "needs a sign-in"),
        ("WARNING: private\nERROR: [youtube] abc: Video unavailable. It was removed", "removed or"),
        ("ERROR: Unsupported URL: http://127.0.0.1/private", "check the link"),
        ("", "no message"),
    ],
)
def test_a_sites_message_becomes_a_reason(log, reason):
    assert reason in explain_failure(log)


def test_downloads_from_one_site_are_spaced_by_default(tmp_path):
    store, settings = Videos(Cache()), Fetching()
    urls = [f"https://www.youtube.com/watch?v={letter * 11}" for letter in "abc"]
    urls += ["https://example.org/a.mp4", "http://127.0.0.1/a", "http://127.0.0.1/b"]
    waits_s = [store._wait_s(parse_link(url, tmp_path), settings) for url in urls]
    assert waits_s == pytest.approx([0, 5, 10, 0, 0, 0], abs=2)


@pytest.mark.parametrize("log", [BOT_CHECK, RATE_LIMIT, CAPTCHA])
def test_a_site_that_keeps_checking_for_bots_is_left_in_peace(fetch, monkeypatch, log):
    def refuse(*_):
        raise FetchFailed(explain_failure(log))

    monkeypatch.setattr(videos, "download", refuse)
    reasons = fetch(*(f"http://127.0.0.1/{n}" for n in range(5)), concurrency=1)
    assert ["not tried" in reason for reason in reasons] == [False] * 3 + [True] * 2
    assert not any("removed" in reason for reason in reasons)


NO_RUNTIME = "WARNING: [youtube] No supported JavaScript runtime could be found. Only deno is"
OLD_SOLVER = "WARNING: [youtube] abc: n challenge solving failed: Some (or all) formats may be"


@pytest.mark.parametrize("warning", [NO_RUNTIME, OLD_SOLVER])
@pytest.mark.parametrize(
    ("error", "is_the_cause"),
    [
        ("ERROR: [youtube] abc: Requested format is not available", True),
        ("ERROR: unable to download video data: HTTP Error 403: Forbidden", True),
        ("ERROR: [youtube] abc: Private video. Sign in if you've been granted access", False),
        (BOT_CHECK, False),
    ],
)
def test_a_missing_javascript_runtime_is_named(warning, error, is_the_cause):
    assert ("Node 22 or Deno 2.3" in explain_failure(f"{warning}\n{error}")) == is_the_cause


def test_the_versions_that_it_names_are_those_that_yt_dlp_needs():
    from yt_dlp.utils._jsruntime import DenoJsRuntime, NodeJsRuntime

    needed = (NodeJsRuntime.MIN_SUPPORTED_VERSION, DenoJsRuntime.MIN_SUPPORTED_VERSION)
    assert needed == ((22, 0, 0), (2, 3, 0))
