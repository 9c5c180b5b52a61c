"""One kernel and its modules, as local files and on a server."""

import shutil
from types import SimpleNamespace

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.symbolizer import (
    build_driver, build_kernel, functions_named, return_offset,
)

RELEASE = "6.12.0+demo"


def frame(path, suffix=""):
    size = functions_named(path, "reset_device")[0][1]
    return f"reset_device+{return_offset(path, 'reset_device'):#x}/{(size + 15) & ~15:#x}{suffix}"


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    """`log` has a frame in the module and one in vmlinux, in each of two reports."""
    top = tmp_path_factory.mktemp("kernel")
    flag = f'-DRELEASE="{RELEASE}"'
    vmlinux, driver = build_kernel(top / "k", flag), build_driver(top / "d", flag)
    report = (
        "WARNING: CPU: 1 PID: 7 at drivers/driver.c:40 {0}\n"
        f"CPU: 1 PID: 7 Comm: sh Not tainted {RELEASE} #1\nCall Trace:\n {{1}}\n"
        "---[ end trace 0000000000000000 ]---\n"
    )
    frames = frame(driver, " [my_driver]"), frame(vmlinux)

    def served(*files):
        folder = tmp_path_factory.mktemp("served")
        for number, file in enumerate(files):
            (folder / str(number)).mkdir()
            shutil.copy(file, folder / str(number))
        return folder

    return SimpleNamespace(
        release=RELEASE, vmlinux=vmlinux, driver=driver, served=served,
        vmlinux_id=build_id_of(vmlinux), driver_id=build_id_of(driver),
        log=report.format(*frames) + report.format(*reversed(frames)),
    )
