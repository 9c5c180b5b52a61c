"""Questions to a server that has repositories."""

import signal

from tests.support.server.process import wait_until


def states(server):
    return {item["release"]: item["state"] for item in server.api("/kernels?limit=1000")["items"]}


def repository_of(server):
    (repository,) = server.api("/repositories")["items"]
    return repository


def reasons(server):
    return " ".join(item["reason"] for item in server.api("/problems")["items"])


def debuginfo(file, view="/original"):
    return f"{view}/buildid/{file.build_id}/debuginfo"


def await_listing(server, count=1):
    """Unlike wait_for_scans(), it does not wait for packages."""
    wait_until(lambda: server.api("/status")["scans_completed"] >= count, "the indexes")
    return server


def list_again(server):
    count = server.api("/status")["scans_completed"]
    server.process.send_signal(signal.SIGUSR1)
    await_listing(server, count + 1)


def await_file(server, path):
    """As a client that heeds 503 would. There must be no other answer on the way."""

    def attempt():
        response = server.get(path)
        assert response.status in (200, 503), response.body
        return response.status == 200 and response.body

    return wait_until(attempt, path)
