"""Holds a server's work at a known point, so that a test need not race with it."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from tests.support.server.process import wait_until


def signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def stalled_fetch(server, build_id):
    """Yields the future response to a request whose job is stuck, and the stopped workers."""
    path = f"/buildid/{build_id}/debuginfo"

    def busy():
        return server.metrics()['relinfod_workers_busy{lane="files"}']

    # Starts the worker that the second request will get.
    server.fetch(f"/linked{path}?base=0x1000")
    wait_until(lambda: not busy(), "the worker to be idle")
    server.delete_store()
    workers = server.workers()
    signal_all(workers, signal.SIGSTOP)
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(server.get, path)
            wait_until(busy, "the job")
            yield future, workers
        finally:
            signal_all(workers, signal.SIGCONT)
