"""Asks elfutils' debuginfod. It listens on all addresses, so it gets a network of its own."""

import http.client
import os
import pickle
import subprocess
import sys
import tempfile

from tests.support.programs import TOP, run
from tests.support.server.process import Response, wait_until

PORT = 8002


def ask_reference(flags, paths):
    """Maps each path to its Response, from a server started with `flags` that has done its scan."""
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-rn"]
    question = pickle.dumps(([os.fspath(flag) for flag in flags], paths))
    # The server leaves a file behind for each one that it has unpacked.
    with tempfile.TemporaryDirectory() as scratch:
        result = run(*unshare, sys.executable, "-m", __name__, input=question, text=False, cwd=TOP,
                     env={"TMPDIR": scratch})
    return pickle.loads(result.stdout)


def _get(path):
    connection = http.client.HTTPConnection("127.0.0.1", PORT, timeout=120)
    connection.request("GET", path)
    response = connection.getresponse()
    return Response(response.status, response.headers, response.read())


def _is_idle():
    """Counts finished work, as a file that has just left the queue is not yet counted as busy."""
    try:
        metrics = dict(line.rsplit(" ", 1) for line in _get("/metrics").text.splitlines())
    except ConnectionError:
        return False
    traversals, groomings, scanned = (
        metrics.get(f'thread_work_total{{role="{role}"}}', "0")
        for role in ("traverse", "groom", "scan")
    )
    return "0" not in (traversals, groomings) and scanned == metrics['traversed_total{type="file"}']


def _main():
    flags, paths = pickle.load(sys.stdin.buffer)
    run("ip", "link", "set", "lo", "up")
    command = ["debuginfod", "-d", ":memory:", "-p", str(PORT), "-c1", "-t0", "-g0", *flags]
    with subprocess.Popen(command, stdout=sys.stderr) as server:
        try:
            wait_until(_is_idle, "the reference's scan")
            pickle.dump({path: _get(path) for path in paths}, sys.stdout.buffer)
        finally:
            server.kill()


if __name__ == "__main__":
    _main()
