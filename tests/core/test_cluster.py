import os
import shutil
import signal
import threading
import time

import pytest

from earmark import EarmarkError, InputError
from earmark.core.parallel import Workers
from tests.support.corpora import build, label_manifest

pytestmark = pytest.mark.slow


def test_a_cluster_that_loses_a_worker_builds_the_same_bytes(cluster, tmp_path, cache_folder):
    manifest = label_manifest(tmp_path, files=150)
    local = build(manifest, "local")
    shutil.rmtree(cache_folder)
    victim, rendered_at_the_kill = next(iter(cluster.workers.values())).pid, []

    def kill_midway():
        deadline = time.monotonic() + 120
        while len(clips := list(tmp_path.glob("spread/audio/*.wav"))) < 10:
            assert time.monotonic() < deadline
            time.sleep(0.005)
        os.kill(victim, signal.SIGKILL)
        rendered_at_the_kill.append(len(clips))

    killer = threading.Thread(target=kill_midway)
    killer.start()
    spread = build(manifest, "spread", scheduler=cluster.scheduler_address)
    killer.join()
    assert rendered_at_the_kill[0] < len(local.items)
    assert spread.items == local.items
    for clip in (item.audio[0] for item in local.items):
        assert spread.audio_path(clip).read_bytes() == local.audio_path(clip).read_bytes()


def test_jobs_run_on_both_workers_and_a_lost_scheduler_is_named(cluster):
    with Workers(scheduler=cluster.scheduler_address) as workers:
        results = workers.run(lambda _: time.sleep(0.05) or os.getpid(), range(40), "Asking")
        assert {pid for _, pid in results} == {nanny.pid for nanny in cluster.workers.values()}
        results = workers.run(time.sleep, [0.05] * 400, "Sleeping")
        next(results)
        cluster.close()
        with pytest.raises(EarmarkError, match="lost its scheduler"):
            list(results)


def test_a_worker_with_other_versions_is_refused(cluster, monkeypatch):
    from earmark.core import cluster as module

    versions = module._versions() | {"soxr": "0.0"}
    monkeypatch.setattr(module, "_versions", lambda: versions)
    with pytest.raises(InputError, match=r"it has soxr [\d.]+, not 0\.0"):
        Workers(scheduler=cluster.scheduler_address)


def test_an_absent_scheduler_is_named(serve, tmp_path, cli, monkeypatch):
    monkeypatch.setattr("earmark.core.cluster._CONNECT_S", 0.5)
    (closed := serve(None)).stop()
    address = f"tcp://127.0.0.1:{closed.server_port}"
    finished = cli("build", label_manifest(tmp_path), "-o", tmp_path / "b", "--scheduler", address)
    assert (finished.status, f"No Dask scheduler answers at {address}" in finished.err) == (2, True)
