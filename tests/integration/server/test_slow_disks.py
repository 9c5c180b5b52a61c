"""A disk or mount that hangs holds up only the requests that need it."""

import http.client
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.support.indexer.packages import make_tar
from tests.support.programs import TOP, run
from tests.support.server.process import wait_until

WRITE = {"Authorization": "Bearer secret"}


class Site:
    """A server with one HTTP thread, a package on a sound disk and one in `slow`."""

    def __init__(self, serve, module, folder, calls, path):
        self.gate, self.reached = folder / "gate", folder / "reached"
        self.sound = f"/buildid/{module().build_id}/debuginfo"
        self.slow = f"/buildid/{module('hexagon').build_id}/debuginfo"
        library, tokens = folder / "slow_disk.so", folder / "tokens"
        run("gcc", "-shared", "-fPIC", TOP / "tests/fixtures/slow_disk.c", "-o", library)
        tokens.write_text("write secret\n")
        self.server = serve(
            "-C1", "--upload-dir", folder / "uploads", "--token-file", tokens,
            make_tar(folder / "sound.tar", {"/a.ko": module().full}),
            make_tar(folder / "slow/b.tar", {"/b.ko": module("hexagon").full}),
            env={
                "LD_PRELOAD": library, "ASAN_OPTIONS": "verify_asan_link_order=0",
                "SLOW_CALLS": calls, "SLOW_PATH": path,
                "SLOW_GATE": self.gate, "SLOW_REACHED": self.reached,
            },
        )

    @contextmanager
    def hung(self, *request):
        """Yields the future response to a request that has met the slow disk."""
        self.gate.touch()
        with ThreadPoolExecutor(1) as pool:
            try:
                future = pool.submit(self.server.request, *request)
                wait_until(self.reached.exists, "the slow call")
                yield future
            finally:
                self.gate.unlink()

    def check_that_others_are_served(self):
        connection = http.client.HTTPConnection("127.0.0.1", self.server.port, timeout=60)
        for path, status in [
            (self.sound, 200), ("/buildid/00/debuginfo", 404),
            ("/healthz", 200), ("/metrics", 200), ("/api/v1/status", 200),
        ]:
            connection.request("GET", path, headers={"Accept-Encoding": "zstd"})
            response = connection.getresponse()
            assert response.read() and response.status == status


@pytest.fixture
def site(serve, module, tmp_path):
    return lambda calls, path: Site(serve, module, tmp_path, calls, path)


def test_a_hung_mount_of_packages(site):
    site = site("stat open", "/slow/b.tar")
    with site.hung("GET", site.slow) as future:
        site.check_that_others_are_served()
    assert future.result().status == 200


@pytest.mark.parametrize("call", ["link", "space"])
def test_a_store_that_hangs_while_it_adds_a_file(site, call):
    site = site(call, "index.sqlite.store")
    with site.hung("GET", f"/linked{site.slow}") as future:
        site.check_that_others_are_served()
    assert future.result().status == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_a_hung_upload_folder(site, module, tmp_path, chunked):
    site = site("open", "/uploads")
    contents = module("riscv64").full.read_bytes() + random.Random(1).randbytes(5 << 20)
    chunks = (contents[at:at + 1000] for at in range(0, len(contents), 1000))
    body = chunks if chunked else contents
    with site.hung("PUT", "/api/v1/packages/c.ko", body, WRITE) as future:
        site.check_that_others_are_served()
    assert future.result().status == 201
    assert (tmp_path / "uploads/c.ko").read_bytes() == contents
