"""A Dask cluster as a pool of workers. The workers must see the same files as this machine."""

import logging
import time
import uuid
from concurrent.futures import Executor
from importlib import metadata
from pathlib import Path

from earmark.core.errors import EarmarkError, InputError, import_extra, listing

_log = logging.getLogger(__name__)

_CONNECT_S = 10
_WAIT_FOR_WORKERS_S = 600  # Workers may have to wait in a batch system's queue.
# A shared file system may take a moment to show a new file.
_WAIT_FOR_FILE_S = 5
_MUST_MATCH = ("earmark", "av", "numpy", "pyroomacoustics", "scipy", "soundfile", "soxr")


class Cluster:
    def __init__(self, address: str, shared_folder: Path) -> None:
        distributed = import_extra("distributed", "cluster")
        self._address = address
        #: Dask raises these errors when a job keeps killing its workers, or when the scheduler is
        #: lost.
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
        """Wait until there is a worker, then return how many jobs can run at once."""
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
        marker = shared_folder / f".{uuid.uuid4().hex}.partial"
        marker.touch()
        try:
            answers = self._client.run(_problems_on_worker, marker, _versions(), on_error="return")
        finally:
            marker.unlink()
        faults = [
            f"{worker}: {fault}"
            for worker, found in sorted(answers.items())
            for fault in (
                found if isinstance(found, list) else [f"it cannot import Earmark ({found})"]
            )
        ]
        if faults:
            headline = (
                "Workers need the same package versions as this machine, and EARMARK_CACHE must "
                "be on shared storage"
            )
            raise InputError(listing(headline, faults, most=10))


def _versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in _MUST_MATCH}


def _problems_on_worker(marker: Path, expected: dict[str, str]) -> list[str]:
    """List a worker's problems. Other versions could render different samples from one recipe."""
    deadline = time.monotonic() + _WAIT_FOR_FILE_S
    while not marker.exists() and time.monotonic() < deadline:
        time.sleep(0.2)
    return [
        *([] if marker.exists() else [f"it does not see {marker.parent}"]),
        *(
            f"it has {name} {version}, not {expected[name]}"
            for name, version in _versions().items()
            if version != expected[name]
        ),
    ]
