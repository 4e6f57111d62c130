"""Earmark's own Label Studio.

It has a separate environment and no telemetry, and by default it listens only on loopback.
"""

import logging
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

import platformdirs
from filelock import FileLock, Timeout

from earmark.annotation.label_studio.server_address import ServerAddress
from earmark.core.errors import EarmarkError, InputError
from earmark.core.records import Record, added_field
from earmark.core.storage.files import replacing, write_json
from earmark.core.storage.headers import read_header

_log = logging.getLogger(__name__)

#: The pages rely on `Repeater`, which is deprecated. Run the page tests before you upgrade.
VERSION = "1.23.2"
#: The link that `server_addon` adds, which leads each annotator to their next task.
NEXT_WORK_PATH = "/earmark/"

_LAUNCHER = Path(__file__).with_name("server_addon") / "earmark_launch.py"
_START_TIMEOUT_S = 900
_STOP_TIMEOUT_S = 20
#: How long a task that somebody has opened is kept from the others. The default is a whole day.
_TASK_LOCK_S = 1800
# The server also reads names without its prefix, so a stray HOST or DEBUG must not reach it.
_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT")


class Account(Record):
    """`server.json`: the maintainer's login, and where the server last ran."""

    format: Literal["earmark-review-server"] = "earmark-review-server"
    format_version: int = 1
    url: str
    #: The address for annotators, if it is another one.
    public_url: str | None = added_field(None)
    email: str = "maintainer@earmark.invalid"
    password: str
    token: str


class ServerFolder:
    """The folder with the server's program, data and token."""

    def __init__(self) -> None:
        chosen = os.environ.get("EARMARK_REVIEW_HOME")
        default = platformdirs.user_data_path("earmark") / "label-studio"
        self.path = Path(chosen).expanduser().absolute() if chosen else default
        self.account_path = self.path / "server.json"
        self.log_path = self.path / "server.log"
        #: The only folder that the server serves files from.
        self.audio_root = self.path / "audio"
        self._environment = self.path / f"environment-{VERSION}"
        self._programs = self._environment / ("Scripts" if os.name == "nt" else "bin")

    def account(self) -> Account | None:
        return read_header(self.account_path, Account) if self.account_path.is_file() else None

    def register(self, id_: str, benchmark_root: Path) -> None:
        """Tell the maintainer's home page how to run `review status` for this benchmark."""
        names = (*_INHERITED, "HOME", "USERPROFILE", "PYTHONPATH", "EARMARK_CACHE")
        entry = {
            "folder": str(benchmark_root.resolve()),
            "python": sys.executable,
            "environment": {name: os.environ[name] for name in names if name in os.environ},
        }
        write_json(self.path / "benchmarks" / f"{id_}.json", entry)

    @contextmanager
    def running(
        self, address: ServerAddress
    ) -> Iterator[tuple[Account, "subprocess.Popen[bytes]"]]:
        """Install the server if necessary, start it, and stop it when the block ends."""
        with self._claimed():
            _check_free(address)
            self._install()
            account = self._save_account(address)
            _check_free(address)  # the server itself would quietly move to the next one
            command = [str(self._programs / "python"), str(_LAUNCHER), "start", "--no-browser"]
            command += ["--internal-host", address.host, "--port", str(address.port)]
            with self.log_path.open("wb") as log:
                process = subprocess.Popen(
                    command,
                    env=self._variables(account, address),
                    cwd=self.path,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,  # it must outlive Ctrl-C until the last pull is done
                )
            try:
                self._wait_until_healthy(process, account.url)
                yield account, process
            finally:
                _stop(process)

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        lock = FileLock(self.path / ".serving.lock")
        is_ours = Path(lock.lock_file).exists()
        if self.path.is_dir() and not is_ours and any(self.path.iterdir()):
            raise InputError(
                f"{self.path} holds other files. Set EARMARK_REVIEW_HOME to a new or empty folder."
            )
        self.path.mkdir(parents=True, exist_ok=True)
        self.path.chmod(0o700)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            where = f" at {account.url}" if (account := self.account()) else ""
            raise InputError(f"`earmark review serve` is already running{where}.") from None
        try:
            self.audio_root.mkdir(exist_ok=True)
            yield
        finally:
            lock.release()
            Path(lock.lock_file).touch()

    def _install(self) -> None:
        finished = self._environment / "installed"
        if finished.exists():
            return
        print(f"Installing Label Studio {VERSION} (0.8 GB) in {self.path}...", file=sys.stderr)
        python, package = self._programs / "python", f"label-studio=={VERSION}"
        commands: list[list[str | Path]]
        if uv := shutil.which("uv"):
            commands = [
                [uv, "venv", "--python", sys.executable, self._environment],
                [uv, "pip", "install", "--python", python, package],
            ]
        else:
            commands = [
                [sys.executable, "-m", "venv", self._environment],
                [python, "-m", "pip", "install", "--no-compile", package],
            ]
        shutil.rmtree(self._environment, ignore_errors=True)  # from an interrupted attempt
        with self.log_path.open("wb") as log:
            for command in commands:
                if subprocess.run(command, cwd=self.path, stdout=log, stderr=log).returncode:
                    raise self.failure("could not be installed")
        finished.touch()

    def _save_account(self, address: ServerAddress) -> Account:
        """The server reads its login only at its first start, so an existing login is kept."""
        url = address.local_url
        public_url = None if address.url == url else address.url
        fresh = Account(url=url, password=secrets.token_urlsafe(18), token=secrets.token_hex(20))
        account = (self.account() or fresh).replace(url=url, public_url=public_url)
        with replacing(self.account_path) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(account.model_dump_json(indent=2) + "\n", encoding="utf-8")
        return account

    def _variables(self, account: Account, address: ServerAddress) -> dict[str, str]:
        settings = {
            "BASE_DATA_DIR": str(self.path / "data"),
            "USERNAME": account.email,
            "PASSWORD": account.password,
            "USER_TOKEN": account.token,
            "ENABLE_LEGACY_API_TOKEN": "true",
            "DISABLE_SIGNUP_WITHOUT_LINK": "true",
            "LOCAL_FILES_SERVING_ENABLED": "true",
            "LOCAL_FILES_DOCUMENT_ROOT": str(self.audio_root),
            "COLLECT_ANALYTICS": "false",
            "LATEST_VERSION_CHECK": "false",
            "SENTRY_DSN": "",
            "FRONTEND_SENTRY_DSN": "",
            "FEATURE_FLAGS_OFFLINE": "true",
            "TASK_LOCK_TTL": str(_TASK_LOCK_S),
            **address.settings,
        }
        return {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            **{f"LABEL_STUDIO_{name}": value for name, value in settings.items()},
            "HOME": str(self.path),
            "USERPROFILE": str(self.path),
            # The server downloads tips, and no setting turns that off. A proxy without a host makes
            # the download fail before it connects.
            "HTTPS_PROXY": "http://",
        }

    def _wait_until_healthy(self, process: "subprocess.Popen[bytes]", url: str) -> None:
        print("Starting Label Studio. The first start takes a minute or two...", file=sys.stderr)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + _START_TIMEOUT_S
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), direct.open(f"{url}/health", timeout=10):
                return
            time.sleep(0.5)
        raise self.failure("did not start")

    def failure(self, what: str) -> EarmarkError:
        lines = self.log_path.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        last = f" ({lines[-1].strip()[:200]})" if lines else ""
        return EarmarkError(f"Label Studio {what}{last}. Its log is {self.log_path}.")


def _check_free(address: ServerAddress) -> None:
    try:
        socket.create_server((address.host, address.port)).close()
    except OSError as error:
        reason = os.strerror(error.errno or 0).lower() if (error.errno or 0) > 0 else error
        raise InputError(
            f"port {address.port} of {address.host} cannot be used: {reason}. Choose another "
            "--port or --host."
        ) from error


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.terminate()
    try:
        process.wait(_STOP_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        _log.warning("Label Studio did not stop when asked, and was killed.")
        process.kill()
        process.wait()
