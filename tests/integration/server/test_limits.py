"""Each limit against a small bomb. The refusal names the flag, and the server carries on."""

import io
import socket
import struct
import tarfile
import zlib

import pytest
import zstandard
from elftools.elf.elffile import ELFFile

from tests.support.indexer.bombs import write_huge_member
from tests.support.indexer.packages import make_tar
from tests.support.programs import run
from tests.support.server.process import wait_until
from tests.support.service.stalling import stalled_fetch

MIB = 1 << 20
# Under AddressSanitizer, which cannot live with RLIMIT_DATA, this is what caps a worker.
SMALL_HEAP = {"ASAN_OPTIONS": "allocator_may_return_null=1:max_allocation_size_mb=200"}


@pytest.fixture
def capped(serve, module, tmp_path):
    """Scans tmp_path with little memory and time, and shows that a good file is still served."""

    def start(*flags):
        make_tar(tmp_path / "good.tar", {"/good.ko": module("hexagon").full})
        caps = ["--max-job-memory=200M", "--max-job-time=60", "--disable-search"]
        server = serve(*caps, *flags, tmp_path, env=SMALL_HEAP)
        server.fetch(f"/buildid/{module('hexagon').build_id}/debuginfo")
        assert server.metrics()["relinfod_worker_deaths_total"] == 0
        return server

    return start


def test_package_size(capped, tmp_path):
    write_huge_member(tmp_path / "bomb.tar.zst", "zeros", gibibytes=100)
    assert "--max-package-size" in capped("--max-package-size=8M").log


def test_member_size(capped, module, tmp_path):
    make_tar(tmp_path / "bomb.tar.zst", {"/big.ko": module().full.read_bytes() + bytes(4 * MIB)})
    assert "/big.ko: unpacks to more than --max-member-size" in capped("--max-member-size=1M").log


def test_member_size_of_a_compressed_module(capped, tmp_path):
    (tmp_path / "bomb.ko.zst").write_bytes(zstandard.compress(bytes(16 * MIB)) * 1000)
    assert "--max-member-size" in capped("--max-member-size=1M").log


def test_a_member_larger_than_a_workers_memory_passes(capped, module, tmp_path):
    padded = tmp_path / "padded.ko"
    padded.write_bytes(module().full.read_bytes())
    with padded.open("r+b") as file:
        file.truncate(300 * MIB)
    assert capped().get(f"/buildid/{module().build_id}/debuginfo").status == 200


@pytest.mark.parametrize(
    "claimed, reason", [(1 << 40, "--max-section-size"), (1000, "does not inflate to the 1000")]
)
def test_section_size(capped, module, tmp_path, claimed, reason):
    data = bytearray(module("x86_64", "-gz=zlib").full.read_bytes())
    elf = ELFFile(io.BytesIO(data))
    header = elf["e_shoff"] + elf["e_shentsize"] * elf.get_section_index(".debug_abbrev")
    bomb = struct.pack("<IIQQ", 1, 0, claimed, 1) + zlib.compress(bytes(32 * MIB), 1)
    compressed_flag = 0x800
    struct.pack_into("<QQQQ", data, header + 8, compressed_flag, 0, len(data), len(bomb))
    (tmp_path / "bomb.ko").write_bytes(data + bomb)

    server = capped()
    response = server.get(f"/linked/buildid/{module('x86_64', '-gz=zlib').build_id}/debuginfo")
    assert response.status == 422 and reason in response.text and reason in server.log


def test_archive_depth(capped, module, tmp_path_factory, tmp_path):
    inner = module().full
    for depth in range(5):
        inner = make_tar(tmp_path_factory.mktemp("nest") / "in.tar.gz", {f"/{inner.name}": inner})
    inner.rename(tmp_path / "nested.tar.gz")
    path = f"/buildid/{module().build_id}/debuginfo"

    refusing = capped("--max-archive-depth=3")
    assert "--max-archive-depth" in refusing.log and refusing.get(path).status == 404
    assert capped("--max-archive-depth=4").get(path).status == 200


def test_members_per_package(capped, tmp_path):
    entries = zstandard.compress(tarfile.TarInfo("empty").tobuf() * 10000)
    (tmp_path / "bomb.tar.zst").write_bytes(entries * 1000)
    assert "--max-members" in capped("--max-members=1000").log


def test_job_memory(capped, module, tmp_path):
    """The xz header asks for a dictionary of 1 GiB."""
    archive = make_tar(tmp_path / "plain.bin", {"/a.ko": module().full}).read_bytes()
    packed = bytearray(run("xz", "-T1", "-0", input=archive, text=False).stdout)
    block = slice(12, 20)
    assert packed[block][:4] == b"\x02\x00\x21\x01"
    packed[16] = 36
    packed[20:24] = struct.pack("<I", zlib.crc32(packed[block]))
    (tmp_path / "bomb.tar.xz").write_bytes(packed)
    assert "--max-job-memory" in capped().log


def test_raising_a_limit_has_the_file_scanned_again(serve, module, tmp_path):
    path = f"/buildid/{module().build_id}/debuginfo"
    package = make_tar(tmp_path / "a.tar", {"/a.ko": module().full})
    strict = serve("--max-member-size=1K", package)
    assert strict.get(path).status == 404
    strict.stop()
    assert serve(package, state=strict.state).get(path).status == 200


def test_job_time(serve, module):
    first = serve(module().full)
    first.stop()
    server = serve("--max-job-time=3", "--disable-search", module().full, state=first.state)
    with stalled_fetch(server, module().build_id) as (future, _):
        assert future.result().status == 422 and "--max-job-time" in future.result().text
    assert server.get(f"/buildid/{module().build_id}/debuginfo").status == 200


@pytest.mark.parametrize("command", ["sleep 1000; cat", "exec >&-; sleep 1000; cat"])
def test_job_time_of_a_command(serve, tmp_path, command):
    (tmp_path / "a.slow").write_text("text")
    server = serve("--max-job-time=1", f"-Z.slow={command}", tmp_path)
    assert "--max-job-time" in server.api("/problems")["items"][0]["reason"]


def test_queue_length(serve, module):
    server = serve("--max-queue=1", module().full)
    with stalled_fetch(server, module().build_id) as (future, _):
        refusal = server.get(f"/buildid/{module().build_id}/debuginfo")
        assert server.get("/buildid/00/debuginfo").status == 404
    assert refusal.status == 429 and "--max-queue" in refusal.text
    assert int(refusal.headers["Retry-After"]) > 0
    assert future.result().status == 200


@pytest.mark.parametrize("chunked", [False, True])
def test_body_size(serve, chunked):
    """Python's client sends no Expect, and reads only once it has sent everything."""
    server = serve("--max-body-size=1K")
    for body in bytes(100_000), bytes(48 * MIB):
        refusal = server.request("POST", "/api/v1/oops", iter([body]) if chunked else body)
        assert refusal.status == 413 and "--max-body-size" in refusal.json()["detail"]


def test_a_huge_body_is_refused_before_it_is_sent(serve):
    response = serve().request("POST", "/api/v1/oops", headers={"Content-Length": str(1 << 40)})
    assert response.status == 413


@pytest.mark.parametrize(
    "flag, status", [("--max-connections", 503), ("--max-client-connections", 429)]
)
def test_connections(serve, flag, status):
    server = serve(f"{flag}=3", wait=False)
    held = [server.connect() for _ in range(3)]
    for connection in held:
        connection.request("GET", "/healthz")
        assert connection.getresponse().read() == b"ok\n"

    refusal = server.get("/healthz")
    assert refusal.status == status and flag in refusal.text
    assert int(refusal.headers["Retry-After"]) > 0
    assert server.request("POST", "/api/v1/oops", bytes(15 * MIB)).status == status
    for connection in held:
        connection.close()
    wait_until(lambda: server.get("/healthz").status == 200, "room for a connection")


def test_idle_time(serve):
    server = serve("--max-idle-time=1")
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as idle:
        idle.sendall(b"GET /healthz HTTP/1.1\r\n")
        assert idle.recv(100) == b""
