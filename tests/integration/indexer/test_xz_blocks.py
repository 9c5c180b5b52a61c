"""Packages of many xz blocks, which are decoded on several threads."""

import io
import random
import struct
import tarfile

import pytest

from tests.support.elf.copies import Copies
from tests.support.programs import run

MIB = 1 << 20


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module(), 18)


@pytest.fixture(scope="module")
def members(copies):
    """The zeros are more than the decoding threads may hold, so that they have to wait."""
    noise = random.Random(5).randbytes
    return [
        copies.original(n) + noise(20000) + bytes(30 * MIB if n == 3 else n * 20000)
        for n in range(copies.count)
    ]


@pytest.fixture(scope="module")
def archive(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for number, contents in enumerate(members):
            entry = tarfile.TarInfo(f"m{number}.ko")
            entry.size = len(contents)
            tar.addfile(entry, io.BytesIO(contents))
    return packed.getvalue()


def xz(data, *flags):
    return run("xz", "-0", *flags, input=data, text=False).stdout


@pytest.fixture(scope="module")
def packed(archive):
    """Two streams, of which only the first has sizes in its blocks' headers.

    The padding between them makes the package large enough to get several threads.
    """
    first = xz(archive[:MIB], "-T2", "--block-size=100000", "--check=sha256")
    second = xz(archive[MIB:], "-T1", "--block-list=256KiB,1,1MiB,27MiB,1MiB")
    return first + bytes(16 * MIB) + second


@pytest.mark.parametrize("threads", [2, 7])
def test_every_member_comes_out_whole(serve, copies, members, packed, tmp_path, threads):
    (tmp_path / "a.tar.xz").write_bytes(packed)
    server = serve(f"-c{threads}", "--disable-search", tmp_path)
    for number in range(copies.count):
        assert server.fetch(f"/buildid/{copies.build_id(number)}/executable") == members[number]


def flip(data, offset):
    return data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1:]


def last_checksum(data):
    index_size = 4 * (struct.unpack("<I", data[-8:-4])[0] + 1)
    return len(data) - 12 - index_size - 1


DAMAGE = {
    "first header": lambda data: flip(data, 14),
    "middle": lambda data: flip(data, len(data) - 100000),
    "last checksum": lambda data: flip(data, last_checksum(data)),
    "index": lambda data: flip(data, len(data) - 20),
    "truncated": lambda data: data[:-100000],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_anywhere_spoils_the_package(serve, packed, tmp_path, damage):
    (tmp_path / "a.tar.xz").write_bytes(DAMAGE[damage](packed))
    assert run("xz", "-t", tmp_path / "a.tar.xz", check=False).returncode == 1
    server = serve("-c3", tmp_path)
    assert server.api("/status")["counts"]["elf_files"] == 0
    assert "xz data" in server.api("/problems")["items"][0]["reason"]
