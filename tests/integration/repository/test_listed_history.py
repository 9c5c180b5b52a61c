"""A history of kernels that a repository lists."""

from tests.support.server.process import wait_until
from tests.support.service.listed import states
from tests.support.service.repositories import Kernel


def test_they_are_pending_and_nothing_is_downloaded(serve, apt, mirror, workshop):
    read, unread = (Kernel(workshop, f"6.1.0-{number}-amd64") for number in (9, 10))
    for kernel in read, unread:
        apt.add_kernel(kernel, Build_Ids=kernel.vmlinux.build_id)
    apt.publish()
    server = serve("--repository", apt.line(mirror.url))

    def history():
        answer = server.api("/history/struct/run_queue")
        return [span["releases"] for span in answer["items"]], answer["kernels"]["pending"]

    def settle():
        wait_until(lambda: not server.api("/status")["background_jobs"], "the background jobs")

    assert history() == ([], 2)
    server.request("POST", f"/api/v1/kernels/fetch?release={read.release}")
    wait_until(lambda: history() == ([[read.release]], 1), "the first kernel")
    settle()
    assert states(server) == {read.release: "ready", unread.release: "listed"}

    server.delete_store()
    assert history() == ([], 2)
    settle()
    left_out = server.api("/history/struct/run_queue")["kernels"]["left_out"]
    assert "would take a download" in left_out[0]["reason"]
