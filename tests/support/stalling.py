"""Holds a server's work at a known point, so that a test need not race with it."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from tests.support.server import wait_until


def signal_all(pids, number):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def stalled_fetch(server, build_id):
    """Yields the future response to a request whose job is stuck, and the stopped workers."""
    path = f"/buildid/{build_id}/debuginfo"
    # Starts the worker that the second request will get, and leaves no job running in it.
    server.fetch(f"/linked{path}?base=0x1000")
    server.delete_store()
    extractions = server.metrics()["relinfod_extractions_total"]
    workers = server.workers()
    signal_all(workers, signal.SIGSTOP)
    with ThreadPoolExecutor(1) as pool:
        try:
            future = pool.submit(server.get, path)
            wait_until(
                lambda: server.metrics()["relinfod_extractions_total"] > extractions, "the job"
            )
            yield future, workers
        finally:
            signal_all(workers, signal.SIGCONT)
