"""Workers are confined, and losing one costs at most its job."""

import ctypes
import io
import os
import re
import signal
import tarfile
from pathlib import Path

from tests.support.elf.modules import build_id_of
from tests.support.programs import IS_SANITIZED, run
from tests.support.server.process import wait_until
from tests.support.service.stalling import signal_all, stalled_fetch


def test_workers_are_confined(serve, module):
    server = serve("--max-job-memory=300M", module().full)
    assert server.workers()
    for worker in server.workers():
        # One that has only just been started confines itself before it reads its first job.
        status = Path(f"/proc/{worker}/status")
        wait_until(lambda: "Seccomp:\t2" in status.read_text(), "the filter", seconds=30)
        assert "NoNewPrivs:\t1" in status.read_text()
        limits = Path(f"/proc/{worker}/limits").read_text()
        assert re.search(r"Max core file size +0 +0", limits)
        assert IS_SANITIZED or re.search(rf"Max data size +{300 << 20} +{300 << 20}", limits)


def test_killing_a_worker_in_mid_job_costs_nothing(serve, module):
    server = serve(module().full)
    expected = server.fetch(f"/buildid/{module().build_id}/debuginfo")
    with stalled_fetch(server, module().build_id) as (future, workers):
        assert server.fetch(f"/original/buildid/{module().build_id}/debuginfo")
        signal_all(workers, signal.SIGKILL)
        assert future.result().body == expected
    assert "died of signal 9" in server.log


def test_workers_end_with_a_killed_server(serve, module):
    server = serve(module().full)
    workers = server.workers()
    assert workers
    server.kill()

    def has_ended(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
        except (FileNotFoundError, ProcessLookupError):
            return True

    wait_until(lambda: all(map(has_ended, workers)), "the workers to end")


def test_member_names_and_links_never_touch_the_file_system(serve, module, tmp_path):
    outside, secret = tmp_path / "outside", tmp_path / "outside/secret.ko"
    outside.mkdir()
    secret.write_bytes(module("hexagon").full.read_bytes())
    contents = module().full.read_bytes()

    with tarfile.open(tmp_path / "evil.tar", "w") as tar:
        for name, kind, target in [
            ("folder", tarfile.SYMTYPE, outside),
            ("soft.ko", tarfile.SYMTYPE, secret),
            ("hard.ko", tarfile.LNKTYPE, secret),
        ]:
            link = tarfile.TarInfo(name)
            link.type, link.linkname = kind, str(target)
            tar.addfile(link)
        for name in [f"{outside}/absolute.ko", f"{'../' * 20}{outside}/up.ko", "folder/linked.ko"]:
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            tar.addfile(entry, io.BytesIO(contents))

    server = serve(tmp_path / "evil.tar")
    assert server.fetch(f"/original/buildid/{module().build_id}/debuginfo") == contents
    assert server.get(f"/buildid/{module('hexagon').build_id}/debuginfo").status == 404
    assert list(outside.iterdir()) == [secret]


def test_no_path_in_an_elf_file_is_opened(serve, tmp_path):
    """The file names its .dwo, a debug link and its source. inotify sees any opening."""
    secrets, served = tmp_path / "secrets", tmp_path / "served.so"
    secrets.mkdir()
    (secrets / "a.c").write_text("struct point { int x; } origin; int get(void) { return 1; }")
    run("gcc", "-g", "-gsplit-dwarf", "-fPIC", "-c", secrets / "a.c", "-o", secrets / "a.o")
    run("gcc", "-shared", "-Wl,--build-id", secrets / "a.o", "-o", served)
    run("objcopy", f"--add-gnu-debuglink={secrets / 'a.dwo'}", served)

    libc = ctypes.CDLL(None)
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as openings:
        in_open = 0x20
        assert libc.inotify_add_watch(openings.fileno(), bytes(secrets), in_open) > 0
        server, file = serve(served), f"/buildid/{build_id_of(served)}"
        for route in ["dwarf", "units", "types", "types/struct/point", "functions", "variables"]:
            assert server.get(f"/api/v1{file}/{route}").status in (200, 404, 422)
        assert server.get(f"{file}/source{secrets}/a.c").status == 404
        assert openings.read(1 << 16) is None
        (secrets / "a.dwo").read_bytes()
        assert b"a.dwo" in openings.read(1 << 16)
