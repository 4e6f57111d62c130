"""Running a command in a process that is killed, or runs out of disk, at a chosen write."""

import errno
import functools
import multiprocessing
import os
import resource
import signal
import sys

from tests.support.cli import Finished

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.truncate"}

# Forking a server that has done the imports makes each trial a fraction of a second.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["tests.support.preloaded"])


def run_in(folder, arguments, fault=None, at=0):
    """Returns how it finished, and how many changes it made if it was let finish.

    A change is a write to a file in `folder`, or a request, other than a read, just answered.
    `fault` is "kill" or "full" from change number `at` on, or "quota": no file over `at` bytes.
    """
    receiver, sender = _PROCESSES.Pipe(duplex=False)
    orders = (folder, arguments, dict(os.environ), fault, at, sender)
    process = _PROCESSES.Process(target=_child, args=orders)
    process.start()
    sender.close()
    try:
        out, err, changes = receiver.recv()
    except EOFError:
        out, err, changes = "", "", None
    process.join()
    return Finished(process.exitcode, out, err), changes


def _child(folder, arguments, environment, fault, at, sender):
    import io

    import httpx
    import httpx2
    import loky

    from earmark.cli import main

    os.chdir(folder)
    os.environ.clear()  # the fork server has the environment of the first test that used it
    os.environ.update(environment, EARMARK_CACHE=str(folder / "cache"))
    loky.cpu_count = lambda: 1  # so that every write passes the hook below, in one order
    sys.stdout, sys.stderr, changes = io.StringIO(), io.StringIO(), 0

    def count_change():
        nonlocal changes
        changes += 1
        if fault == "kill" and changes >= at:
            os.kill(os.getpid(), signal.SIGKILL)

    def send(client, really_send, request, **options):
        assert request.url.host == "127.0.0.1", request.url
        response = really_send(client, request, **options)
        if request.method not in ("GET", "HEAD"):
            count_change()
        return response

    def sabotage(event, details):
        is_write = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        name = "" if not details or isinstance(details[0], int) else str(details[0])
        is_ours = name and os.path.abspath(name).startswith(str(folder))  # noqa: PTH100
        if (is_write or event in _CHANGES) and is_ours:
            count_change()
            if fault == "full" and changes >= at and is_write:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), name)

    if fault == "quota":
        sys.dont_write_bytecode = True  # Python would leave it cut short, and then trip on it
        resource.setrlimit(resource.RLIMIT_FSIZE, (at, at))
    for client in (httpx.Client, httpx2.Client):  # Label Studio's and the Hub's
        client.send = functools.partialmethod(send, client.send)
    sys.addaudithook(lambda event, details: event.startswith("o") and sabotage(event, details))
    try:
        main([str(argument) for argument in arguments])
    finally:
        sender.send((sys.stdout.getvalue(), sys.stderr.getvalue(), changes))
