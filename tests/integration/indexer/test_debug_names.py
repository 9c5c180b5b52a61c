"""A split debug file has lost what says its name, so the name of its file must."""

import json

import pytest

from tests.support.elf.kernels import Workshop
from tests.support.elf.samples import small_program
from tests.support.programs import relinfo, run

CASES = [
    ("module", "foo.ko.debug", "foo", None),
    ("module", "foo.ko-1.0-1.x86_64.debug", "foo", None),
    ("module", "snd-hda-intel.ko-6.1.0~rc1-150500.55.7.1.aarch64.debug", "snd-hda-intel", None),
    ("module", "foo.ko-1.0-1.el9.newcpu.debug", "foo", None),
    ("module", "foo.ko.debug.xz", "foo", None),
    ("program", "git-http-fetch-2.43.0-1.fc39.x86_64.debug", "git-http-fetch", None),
    ("program", "libz.so.1.3-1.3-2.armv7hl.debug", "libz.so.1.3", None),
    ("program", "libfoo-2.1-3.so.debug", "libfoo-2.1-3.so", None),
    ("program", "tool-1.0-1.x86_64", "tool-1.0-1.x86_64", None),
    ("kernel", "vmlinux-6.4.0-7-default-6.4.0-7.1.x86_64.debug", "vmlinux", "6.4.0-7-default"),
    ("kernel", "vmlinux-6.4.0-rc1-7.x86_64.debug", "vmlinux", "6.4.0-rc1-7.x86_64"),
]


@pytest.fixture(scope="module")
def debug_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    workshop = Workshop(folder)
    wholes = {"module": workshop.driver("1", "other").full, "kernel": workshop.vmlinux("1").full,
              "program": small_program(folder).path}
    for kind, whole in wholes.items():
        run("llvm-objcopy-19", "--only-keep-debug", whole, folder / f"{kind}.debug")
    return folder


@pytest.mark.parametrize("kind, file, name, release", CASES)
def test_name_and_release(debug_files, tmp_path, kind, file, name, release):
    (tmp_path / file).write_bytes((debug_files / f"{kind}.debug").read_bytes())
    found = json.loads(relinfo("info", tmp_path / file).stdout)
    assert (found["name"], found["release"]) == (name, release)
