"""Minimal installations of Debian's releases, in which commands run. They need root."""

import shlex
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.bench import debian
from tests.support.programs import TOP, run

RELEASES = {"debian-12": "bookworm", "debian-13": "trixie"}
INSTALL = "apt-get install -y --no-install-recommends"


@dataclass
class Root:
    path: Path

    @classmethod
    def make(cls, suite, path):
        """With nothing but apt. It is a copy of one in the benchmark's cache."""
        original = debian.cached(f"root-{suite}", lambda folder: run(
            "debootstrap", "--variant=minbase", suite, folder, debian.archive_url()))
        run("cp", "-aT", original, path)
        path.chmod(0o755)
        (path / "etc/dpkg/dpkg.cfg.d/no-sync").write_text("force-unsafe-io\n")
        shutil.copy("/etc/resolv.conf", path / "etc")
        root = cls(path)
        root.run("apt-get update")
        return root

    def entry(self, shared=(), offline=False):
        """The words that run a command in the root, which sees each `shared` folder at its path.

        Offline, it has a loopback interface alone.
        """
        steps = ["ip link set lo up"] * offline + [
            shlex.join(["mount", "--mkdir", "--rbind", str(folder), f"{self.path}{folder}"])
            for folder in ["/dev", "/proc", *shared]
        ]
        return ["unshare", "--mount", *["--net"] * offline,
                "sh", "-ec", ";".join([*steps, 'exec "$@"']), "sh", "chroot", str(self.path),
                "env", "-u", "TMPDIR", "PATH=/usr/local/bin:/usr/sbin:/usr/bin"]

    def run(self, script, *files, offline=False):
        """Runs a script in the root's /srv, with `files` copied there, and returns its output."""
        for file in files:
            shutil.copy(file, self.path / "srv")
        return run(*self.entry(offline=offline), "sh", "-ec", f"cd /srv; {script}",
                   env={"DEBIAN_FRONTEND": "noninteractive"}).stdout

    def remove(self):
        run("rm", "-rf", "--one-file-system", self.path)


def _install_clients(folder):
    """Debian builds drgn without debuginfod, so the same source is also built with it."""
    Root.make(RELEASES["debian-13"], folder).run(
        f"{INSTALL} crash gdb-multiarch pahole python3-drgn;"
        "sed -i 'p; s/^deb/&-src/' /etc/apt/sources.list; apt-get update;"
        f"{INSTALL} autoconf automake dpkg-dev gawk gcc libdebuginfod-dev libdw-dev libtool"
        " libkdumpfile-dev pkgconf python3-dev python3-setuptools;"
        "apt-get source drgn; mv drgn-*/ drgn; cd drgn; CFLAGS=-O0 python3 setup.py build_ext -i")


def write_debian_13_clients(folder):
    """Scripts in `folder` that stand for that release's debuggers and pahole."""
    root = Root(debian.cached("clients-trixie", _install_clients))
    entry = shlex.join(root.entry(shared=[tempfile.gettempdir(), debian.CACHE, TOP]))
    commands = {name: name for name in ["crash", "drgn", "gdb-multiarch", "pahole"]}
    commands["drgn-with-debuginfod"] = "PYTHONPATH=/srv/drgn python3 -m drgn"
    for name, command in commands.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {entry} env -C "$PWD" {command} "$@"\n')
        (folder / name).chmod(0o755)
