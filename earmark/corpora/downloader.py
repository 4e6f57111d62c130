"""Download one video with yt-dlp.

It runs in its own process, so that we can stop it if it hangs.
"""

import json
import logging
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from pydantic import ByteSize, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from earmark.core.errors import EarmarkError
from earmark.core.records import ManifestPath, Settings

_log = logging.getLogger(__name__)

_POLL_S = 0.1
_START_UP_S = 30  # on a busy machine, importing yt-dlp alone can take over 10 s
_BLOCKED = "the site has blocked this machine as a bot; wait, or set fetch.cookies and pause_s"
_SIGN_IN = "set fetch.cookies to the cookies.txt of an account that may watch it"
_PRIVATE = f"it is private; use another video, or {_SIGN_IN}"
_REMOVED = "it is removed or unavailable; use another video, or a local copy"
_NO_RUNTIME = re.compile(r"^WARNING:.*(No supported JavaScript runtime|solving failed)", re.M)
_INSTALL_RUNTIME = (
    "YouTube needs Node 22 or Deno 2.3, or a later version; install one of them, and run "
    "`pip install -U yt-dlp yt-dlp-ejs`"
)
# The first pattern that matches yt-dlp's message is used. The order matters, because the message
# for a private video also asks for a sign-in, and a rate limit says "Video unavailable".
_CAUSES = (
    (
        re.compile(r"not a bot|captcha|rate.?limit|try again later|HTTP Error (412|429)", re.I),
        _BLOCKED,
    ),
    (re.compile(r"private", re.I), _PRIVATE),
    (
        re.compile(r"sign.?in|log.?in|cookies|members|HTTP Error 40[13]", re.I),
        f"it needs a sign-in; {_SIGN_IN}",
    ),
    (
        re.compile(r"timed out", re.I),
        "the download stalled; run the command again, or increase fetch.timeout_s",
    ),
    (
        re.compile(r"removed|deleted|terminated|video unavailable|HTTP Error 4(04|10)", re.I),
        _REMOVED,
    ),
)


class Fetching(Settings):
    """The `fetch` settings of a task that takes links."""

    #: A cookies.txt file in Netscape format. yt-dlp gets a copy, since it rewrites the file.
    cookies: ManifestPath | None = None
    #: The limit in bytes per second for all downloads together, such as `2MB`.
    rate_limit: ByteSize | None = Field(default=None, gt=0)
    #: The least time between the starts of two downloads from one site. Unless you set it, there is
    #: no pause for this machine.
    pause_s: NonNegativeFloat = 5
    #: How many downloads run at the same time.
    concurrency: PositiveInt = 3
    #: A download that makes no progress for this long is stopped.
    timeout_s: PositiveFloat = 30
    #: A download is stopped at this size in bytes, so that an endless stream cannot fill the disk.
    max_size: ByteSize = Field(default=ByteSize(4 * 10**9), gt=0)


class FetchFailed(EarmarkError):  # noqa: N818
    """One video could not be downloaded. The message says why, and what may help."""

    @property
    def is_bot_check(self) -> bool:
        return str(self).startswith(_BLOCKED)


def download(url: str, scratch: Path, settings: Fetching, cancelled: threading.Event) -> Path:
    """Download the whole audio of one video into the empty folder `scratch`.

    We never ask for a section. A site starts a section at a seek point, which may be seconds early.
    """
    if settings.cookies:
        shutil.copyfile(settings.cookies, scratch / "cookies.txt")
    info, log = scratch / "info.json", scratch / "log.txt"
    with (
        info.open("wb") as out,
        log.open("wb") as err,
        subprocess.Popen(
            command(url, settings), cwd=scratch, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        ) as process,
    ):
        try:
            _watch(process, scratch, settings, cancelled)
        finally:
            process.kill()
    printed = log.read_text("utf-8", errors="replace")
    if process.returncode:
        raise FetchFailed(explain_failure(printed))
    if _NO_RUNTIME.search(printed):
        _warn_of_missing_runtime()
    if not (scratch / "media").is_file():
        is_playlist = "entries" in (json.loads(info.read_bytes() or "{}") or {})
        kind = "a playlist or a page of several videos" if is_playlist else "a live stream"
        raise FetchFailed(f"it is {kind}; give the link to one finished video")
    return scratch / "media"


def command(url: str, settings: Fetching) -> list[str]:
    options = [
        "--ignore-config",
        "--no-cache-dir",
        "--no-playlist",
        "--playlist-items=0",  # Download nothing if the link is only a playlist.
        "--match-filters=!is_live",
        "--format=bestaudio/best",
        "--fixup=never",  # This gives the same bytes whether or not ffmpeg is installed.
        "--abort-on-unavailable-fragments",  # a gap would shift every later time
        "--js-runtimes=node",  # YouTube needs Node or Deno, and Deno is on by default.
        "--output=media",
        "--dump-single-json",
        "--no-simulate",
        "--color=never",
        "--retries=2",
        f"--socket-timeout={settings.timeout_s}",
    ]
    if settings.cookies:
        options.append("--cookies=cookies.txt")
    if settings.rate_limit:
        options.append(f"--limit-rate={max(1, settings.rate_limit // settings.concurrency)}")
    return [sys.executable, "-P", "-m", "yt_dlp", *options, "--", url]


def explain_failure(log: str) -> str:
    errors = re.findall(r"^ERROR: +(?:\[[^\]]+\] +(?:\S+: )?)?(\S.*)", log, re.M)
    message = (errors or log.strip().splitlines() or ["no message"])[-1]
    message = re.sub(r" \(caused by .*", "", message)
    without_links = re.sub(r"https?://\S+", "", message)
    cause = next((cause for pattern, cause in _CAUSES if pattern.search(without_links)), None)
    # Without a runtime, YouTube refuses the audio in ways that look like other causes.
    if _NO_RUNTIME.search(log) and cause not in (_BLOCKED, _PRIVATE, _REMOVED):
        cause = _INSTALL_RUNTIME
    return f"{cause or 'it could not be fetched; check the link'} (yt-dlp: {message:.200})"


@cache
def _warn_of_missing_runtime() -> None:
    """Once is enough for a whole build."""
    _log.warning("A video's best audio may have been out of reach. %s.", _INSTALL_RUNTIME)


def _watch(
    process: subprocess.Popen[bytes], scratch: Path, settings: Fetching, cancelled: threading.Event
) -> None:
    """Wait for the process to end, for as long as the download keeps growing."""
    size, deadline = 0, time.monotonic() + _START_UP_S + settings.timeout_s
    while process.poll() is None:
        if cancelled.wait(_POLL_S):
            raise FetchFailed("the build was interrupted")
        with suppress(FileNotFoundError):  # yt-dlp renames its files as it goes
            if (now := sum(path.stat().st_size for path in scratch.glob("media*"))) != size:
                size, deadline = now, time.monotonic() + _START_UP_S + settings.timeout_s
        if size > settings.max_size:
            limit = settings.max_size.human_readable(decimal=True)
            raise FetchFailed(f"it is larger than {limit}; increase fetch.max_size")
        if time.monotonic() > deadline:
            raise FetchFailed(
                "the download stalled; run the command again, or increase fetch.timeout_s"
            )
