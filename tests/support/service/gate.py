"""Holds a scan in the middle, for as long as a test likes."""

import os
import tarfile

from tests.support.server.process import wait_until


class Gate:
    """An archive in `folder` whose -Z command waits. It is scanned first, as it is the largest."""

    def __init__(self, folder, scratch):
        folder.mkdir(exist_ok=True)
        with tarfile.open(folder / "large.gate", "w"):
            pass
        os.truncate(folder / "large.gate", 1 << 20)
        self._reached, self._opened = scratch / "gate-reached", scratch / "gate-opened"
        script = scratch / "gate"
        script.write_text(
            f"#!/bin/sh\n: >{self._reached}\n"
            f'until [ -e {self._opened} ]; do sleep 0.02; done\ncat "$1"\n'
        )
        script.chmod(0o755)
        self.flags = ["-c1", "-F", "-U", "-R", "-Z.tar", f"-Z.gate={script}"]

    def wait_until_reached(self):
        wait_until(self._reached.exists, "the scan to reach the gate")

    def open(self):
        self._opened.touch()
