"""A Dask cluster as a pool of workers. It shares files with this machine, and nothing else."""

import logging
import time
import uuid
from concurrent.futures import Executor
from importlib import metadata
from pathlib import Path

from earmark.core.errors import EarmarkError, InputError, import_extra, listing

_log = logging.getLogger(__name__)

_CONNECT_S = 10
_WAIT_FOR_WORKERS_S = 600  # batch jobs queue
# A shared file system may take a moment to show a new file.
_WAIT_FOR_FILE_S = 5
_MUST_MATCH = ("earmark", "av", "numpy", "pyroomacoustics", "scipy", "soundfile", "soxr")


class Cluster:
    def __init__(self, address: str, shared_folder: Path) -> None:
        distributed = import_extra("distributed", "cluster")
        self._address = address
        #: What Dask raises for a job whose workers keep dying, and for a lost scheduler.
        self.errors: tuple[type[Exception], ...] = (
            distributed.KilledWorker,
            distributed.comm.CommClosedError,
            distributed.client.ClosedClientError,
        )
        try:
            self._client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. Give --scheduler the address that "
                "`dask scheduler` printed, such as tcp://127.0.0.1:8786."
            ) from error
        try:
            self.wait_for_threads()
            self._check_workers(shared_folder)
        except BaseException:
            self.close()
            raise
        self.executor: Executor = self._client.get_executor(pure=False)

    def wait_for_threads(self) -> int:
        """How many jobs can run at once, as soon as any can."""
        for waited_s in range(_WAIT_FOR_WORKERS_S):
            if threads := sum(self._client.nthreads().values()):
                return int(threads)
            if not waited_s:
                _log.warning("The scheduler at %s has no workers. Waiting for one.", self._address)
            time.sleep(1)
        raise EarmarkError(f"No worker joined {self._address}. Start one, and run this again.")

    def close(self) -> None:
        self._client.close()

    def _check_workers(self, shared_folder: Path) -> None:
        shared_folder.mkdir(parents=True, exist_ok=True)
        sign = shared_folder / f".{uuid.uuid4().hex}.partial"
        sign.touch()
        try:
            answers = self._client.run(_faults_here, sign, _versions(), on_error="return")
        finally:
            sign.unlink()
        faults = [
            f"{worker}: {fault}"
            for worker, found in sorted(answers.items())
            for fault in (found if isinstance(found, list) else [f"it lacks Earmark ({found})"])
        ]
        if faults:
            headline = "Workers need this environment, and EARMARK_CACHE on storage that all share"
            raise InputError(listing(headline, faults, most=10))


def _versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in _MUST_MATCH}


def _faults_here(sign: Path, expected: dict[str, str]) -> list[str]:
    """Runs on a worker. Other versions could render other samples under the same address."""
    deadline = time.monotonic() + _WAIT_FOR_FILE_S
    while not sign.exists() and time.monotonic() < deadline:
        time.sleep(0.2)
    return [
        *([] if sign.exists() else [f"it does not see {sign.parent}"]),
        *(
            f"it has {name} {version}, not {expected[name]}"
            for name, version in _versions().items()
            if version != expected[name]
        ),
    ]
