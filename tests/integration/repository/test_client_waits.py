"""relinfo waits for a kernel that the server has only listed."""

import os
import pty
import subprocess

from tests.support.programs import RELINFO, relinfo
from tests.support.service.relay import Relay
from tests.support.service.repositories import filler


def test_a_terminal_shows_the_fetch_until_the_answer_comes(serve, apt, mirror, kernel):
    files = {**kernel.files(debug=True), "/filler": filler(1)}
    apt.add(f"linux-image-{kernel.release}-dbg", files, Build_Ids=kernel.module.build_id)
    apt.publish()
    with Relay(mirror.port) as relay:
        server = serve("--repository", apt.line(relay.url))
        relay.hold_after(256 << 10)
        command = [RELINFO, "dwarf", "--server", server.url, f"{kernel.release}/led"]
        ours, theirs = pty.openpty()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, text=True) as client:
            os.close(theirs)
            shown = b""
            try:
                while b"%" not in shown:
                    shown += os.read(ours, 1000)
            finally:
                relay.released.set()
            assert kernel.module.build_id in client.stdout.read()
        os.close(ours)
    assert f"fetching {kernel.release} [".encode() in shown


def test_the_list_of_kernels_says_that_a_repository_is_not_read_yet(serve, apt, mirror, kernel):
    apt.add_kernel(kernel)
    apt.publish()
    with Relay(mirror.port) as relay:
        relay.hold_after(0)
        server = serve("--repository", apt.line(relay.url), wait=False)
        assert "may be missing" in server.api("/kernels")["warning"]
        command = "kernels", "--server", server.url
        assert relinfo(*command).stdout.startswith("warning: kernels may be missing")
        relay.released.set()
        server.wait_for_scans(1)
        (line,) = relinfo(*command).stdout.splitlines()
        assert line.startswith(kernel.release)
