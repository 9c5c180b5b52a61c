"""Where the manual's commands are typed: toy files, under the names that it uses."""

import base64
import json
import os
import pty
import re
import shutil
import subprocess
from contextlib import suppress

from tests.support.cli.toy_kernel import RELEASE as DUMPED, Machine, ToyKernel
from tests.support.elf.modules import build_id_of, build_module
from tests.support.inspector import faults
from tests.support.inspector.kernel_builds import Function, line_of, make_kernel, text_of
from tests.support.programs import BUILD, SANITIZER_MARKS, TOP

SOURCES = TOP / "tests/fixtures/manual"
OLDER, RUNNING = "6.1.0-47-amd64", "6.1.0-50-amd64"
FAULT_LINE = line_of((SOURCES / "nf_conntrack.c").read_text(), "faults")


def shell_sessions(text):
    """The commands in a page's console blocks, each with the output that is shown for it."""
    blocks = "".join(re.findall(r"^```console\n(.*?)^```", text, re.M | re.S))
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", blocks, re.M)


class Reader:
    """`home` is where commands run. publish() puts the same kernels in a repository."""

    def __init__(self, folder):
        self.home, self.programs = folder / "home", folder / "bin"
        for made in self.home, self.programs, folder / "toy":
            made.mkdir()
        self.environment = {
            "PATH": f"{self.programs}:{BUILD}:{os.environ['PATH']}", "NO_COLOR": "1",
            "HOME": str(self.home), "DEBUGINFOD_CACHE_PATH": str(folder / "cache"),
        }
        source = (SOURCES / "kernel.c").read_text()
        self.kernels = {
            release: make_kernel(folder / release, source, release=release, flags=flags)
            for release, flags in [(OLDER, []), (RUNNING, ["-DMOVED"])]
        }
        self.module = build_module(folder / RUNNING, "x86_64", [f'-DRELEASE="{RUNNING}"'],
                                   [SOURCES / "nf_conntrack.c"], "nf_conntrack")
        self.dumped = ToyKernel(folder / "toy")

        shutil.copy(self.module.stripped, self.home)
        shutil.copy(self.kernels[RUNNING], self.home)
        (self.home / "vmcore").write_bytes(Machine(self.dumped).elf())
        (self.home / "console.log").write_text(self._oops())
        (self.home / "stack.json").write_text(self._stack())
        self.add_program("uname", f"echo {RUNNING}")
        self.add_program("dmesg", f"cat '{self.home}/console.log'")

    def _oops(self):
        _, code = text_of(self.module.full)
        fault = {"address": 0x18, "offset": 0, "code": [(0, code.hex())]}
        names = "rsp rax rbx rcx rdx rsi rdi rbp r8 r9 r10 r11 r12 r13 r14 r15".split()
        at = f"nf_conntrack_in+0x0/{len(code):#x} [nf_conntrack]"
        lines = faults.x86_64(fault, at, dict.fromkeys(names, 0))
        return "\n".join(lines).replace("6.12.0-demo", RUNNING) + "\n"

    def _stack(self):
        vmlinux = self.kernels[RUNNING]
        return json.dumps({
            "modules": [{"build_id": build_id_of(vmlinux)}],
            "registers": {"pc": hex(Function(vmlinux, "tcp_sendmsg").start), "sp": "0x1000"},
            "stack": {"address": "0x1000", "data": base64.b64encode(bytes(16)).decode()},
        })

    def add_program(self, name, script):
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def publish(self, repository):
        modules = {OLDER: [], RUNNING: [self.module.full], DUMPED: [self.dumped.driver]}
        for release, vmlinux in {**self.kernels, DUMPED: self.dumped.vmlinux}.items():
            files = {f"/usr/lib/debug/lib/modules/{release}/{file.name}": file
                     for file in [vmlinux, *modules[release]]}
            ids = " ".join(map(build_id_of, files.values()))
            repository.add(f"linux-image-{release}-dbg", files, compression="gzip", Build_Ids=ids)
        repository.publish()

    def type(self, command):
        """What a terminal shows of the standard output of a command, which must succeed."""
        ours, theirs = pty.openpty()
        errors, output = self.home.parent / "errors", b""
        with errors.open("w") as file, subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", command], stdin=subprocess.DEVNULL, stdout=theirs,
            stderr=file, cwd=self.home, env={**os.environ, **self.environment},
        ) as process, open(ours, "rb", buffering=0) as terminal:
            os.close(theirs)
            with suppress(OSError):  # how Linux ends a terminal's output
                while more := terminal.read(4096):
                    output += more
        said = errors.read_text()
        assert process.returncode == 0 and not any(mark in said for mark in SANITIZER_MARKS), (
            f"{command}:\n{said}"
        )
        return output.decode().replace("\r\n", "\n")
