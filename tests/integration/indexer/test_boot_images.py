"""Kernels that are compressed, or wrapped for a boot loader."""

import gzip
import json

import pytest
import zstandard

from tests.support.elf.kernels import Workshop
from tests.support.elf.samples import Program, write_files
from tests.support.indexer.images import (
    KERNEL_COMPRESSORS, bzimage, compressed, raw_kernel, uki, with_size, zboot,
)
from tests.support.indexer.packages import make_deb, make_rpm, make_tar
from tests.support.indexer.serving import assert_served_both_ways, listed_problems
from tests.support.programs import relinfo, run

RELEASE = "6.1.0-7-test"

IMAGES = {
    **{method: lambda elf, method=method: bzimage(with_size(elf, method))
       for method in KERNEL_COMPRESSORS},
    "uncompressed": bzimage,
    "four-sectors": lambda elf: bzimage(with_size(elf, "xz"), 0),
    "zboot-gzip": lambda elf: zboot(elf, "gzip"),
    "zboot-lz4": lambda elf: zboot(elf, "lz4"),
    "zboot-zstd": lambda elf: zboot(elf, "zstd"),
    "uki": lambda elf: uki(bzimage(with_size(elf, "zstd"))),
}

COMPRESSORS = {"gz": "gzip", "xz": "xz", "zst": "zstd", "bz2": "bzip2", "lzma": "lzma",
               "lz4": "lz4"}


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    return Workshop(tmp_path_factory.mktemp("kernel")).vmlinux(RELEASE)


@pytest.fixture(scope="module")
def bare(kernel):
    """Stripped as in arch/x86/boot/compressed/Makefile."""
    path = kernel.full.with_name("vmlinux.bin")
    run("llvm-objcopy-19", "-R", ".comment", "-S", "--add-section=__param=/dev/null", kernel.full,
        path)
    return Program(path, kernel.build_id)


@pytest.fixture(scope="module")
def vmlinuz(bare):
    return IMAGES["xz"](bare.bytes)


def loose(folder, files):
    write_files(folder, files)
    return folder


HOLDERS = {
    "loose": loose,
    "deb": lambda folder, files: make_deb(folder / "linux-image.deb", files),
    "rpm": lambda folder, files: make_rpm(folder / "kernel-core.rpm", files),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_the_kernel_in_a_boot_image_is_the_executable(serve, bare, tmp_path, holder):
    twins = {name: bare.twin(number) for number, name in enumerate(IMAGES)}
    files = {f"/boot/{name}/vmlinuz": IMAGES[name](twin.bytes) for name, twin in twins.items()}
    expected = {twin.build_id: twin.bytes for twin in twins.values()}
    server = assert_served_both_ways(serve, "executable", expected,
                                     HOLDERS[holder](tmp_path, files))
    kernels = server.api("/kernels")["items"]
    assert {(item["release"], item["build_id"]) for item in kernels} == {
        (RELEASE, build_id) for build_id in expected}
    assert server.get(f"/buildid/{twins['xz'].build_id}/debuginfo").status == 404


@pytest.mark.parametrize("holder", ["loose", "deb"])
def test_a_compressed_kernel(serve, kernel, tmp_path, holder):
    whole = Program(kernel.full, kernel.build_id)
    twins = {suffix: whole.twin(number) for number, suffix in enumerate(COMPRESSORS)}
    files = {f"/boot/vmlinux.{suffix}": compressed(twin.bytes, COMPRESSORS[suffix], "-c")
             for suffix, twin in twins.items()}
    twins["unnamed"] = whole.twin(99)
    files["/boot/vmlinuz"] = gzip.compress(twins["unnamed"].bytes)
    expected = {twin.build_id: twin.bytes for twin in twins.values()}
    server = assert_served_both_ways(serve, "debuginfo", expected, HOLDERS[holder](tmp_path, files))
    assert {(item["kind"], item["name"], item["release"])
            for item in server.api("/files")["items"]} == {("kernel", "vmlinux", RELEASE)}


@pytest.mark.parametrize("other", ["full", "stripped"])
def test_any_other_executable_is_better(serve, kernel, vmlinuz, tmp_path, other):
    """Among equals the newest would win, which is the image."""
    better = getattr(kernel, other).read_bytes()
    write_files(tmp_path, {"vmlinux": better, "a-vmlinuz": vmlinuz})
    assert serve(tmp_path).fetch(f"/original/buildid/{kernel.build_id}/executable") == better


def test_an_export_replaces_the_kernel_of_a_boot_image(kernel, bare, vmlinuz, tmp_path):
    image = make_deb(tmp_path / "image.deb", {"/boot/vmlinuz": vmlinuz})
    exported = tmp_path / "tree/buildid" / kernel.build_id / "executable"
    relinfo("export", image, "-o", tmp_path / "tree")
    assert exported.read_bytes() == bare.bytes
    relinfo("export", kernel.full, "-o", tmp_path / "tree")
    assert exported.read_bytes() == kernel.full.read_bytes()
    write_files(tmp_path, {"vmlinuz": vmlinuz})
    relinfo("export", tmp_path / "vmlinuz", "-o", tmp_path / "tree")
    assert exported.read_bytes() == kernel.full.read_bytes()


def test_uploads(serve, bare, vmlinuz, tmp_path):
    write_files(tmp_path, {"tokens": b"write wr1te-secret\n"})
    server = serve("--upload-dir", tmp_path / "uploads", "--token-file", tmp_path / "tokens")
    token = {"Authorization": "Bearer wr1te-secret"}
    answer = server.request("PUT", "/api/v1/packages/vmlinuz", vmlinuz, token).json()
    assert answer["build_ids"] == [bare.build_id]
    server.delete_store()
    assert server.fetch(f"/buildid/{bare.build_id}/executable", token) == bare.bytes
    refusal = server.request("PUT", "/api/v1/packages/raw", zboot(bytes(9000), "gzip"), token)
    assert refusal.status == 422 and "not an ELF file" in refusal.text


def test_relinfo_reads_them(kernel, vmlinuz, tmp_path):
    whole = kernel.full.read_bytes()
    write_files(tmp_path, {"boot/vmlinuz": vmlinuz, "boot/vmlinux.gz": gzip.compress(whole),
                           "boot/config.gz": gzip.compress(b"CONFIG_X=y\n")})
    for name in ("vmlinuz", "vmlinux.gz"):
        found = json.loads(relinfo("info", tmp_path / "boot" / name).stdout)
        assert (found["build_id"], found["release"]) == (kernel.build_id, RELEASE)
    assert "depth" in relinfo("type", tmp_path / "boot/vmlinux.gz", "queue").stdout
    relinfo("relocate", tmp_path / "boot", "-o", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["vmlinux"]


def test_what_cannot_be_read_is_listed(serve, bare, vmlinuz, tmp_path):
    lz4 = with_size(bare.bytes, "lz4")
    cases = {
        "cut": (vmlinuz[:-100], "the boot image's payload lacks 84 bytes"),
        "flipped": (vmlinuz[:2300] + b"damage" + vmlinuz[2306:], "bad xz data"),
        "short-lz4": (bzimage(lz4[:-50]), "truncated lz4"),
        "lzo": (bzimage(b"\x89LZO\0\r\n\x1a\n" + bytes(50)), "LZO, which is not supported"),
        "raw": (zboot(bytes(9000), "zstd"), "not an ELF file"),
        "nested": (bzimage(bzimage(bzimage(bare.bytes))), "not an ELF file"),
        "vmlinux.xz": (compressed(bare.bytes, "xz")[:40], "truncated xz data"),
    }
    write_files(tmp_path, {name: contents for name, (contents, _) in cases.items()})
    listed = listed_problems(serve(tmp_path))
    assert listed.keys() == cases.keys()
    for name, (_, reason) in cases.items():
        assert reason in listed[name]


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, lambda raw: zboot(raw, "zstd")])
def test_a_raw_kernel_is_listed_with_its_own_build_id(serve, tmp_path, wrap):
    write_files(tmp_path, {"vmlinuz-7": wrap(raw_kernel("6.1.0-7-arm64", "ab" * 20))})
    server = serve(tmp_path)
    named = f"(Linux 6.1.0-7-arm64, build id {'ab' * 20})"
    assert named in listed_problems(server)["vmlinuz-7"]
    assert named in relinfo("info", tmp_path / "vmlinuz-7", check=False).stderr
    assert server.get(f"/buildid/{'ab' * 20}/executable").status == 404


def test_bombs(serve, bare, tmp_path):
    bomb = zstandard.compress(bare.bytes + bytes(3 << 20))
    write_files(tmp_path, {"vmlinux.zst": bomb, "vmlinuz": bzimage(bomb)})
    small = bzimage(zstandard.compress(bare.bytes + bytes(1 << 20)))
    make_tar(tmp_path / "many.tar", {f"/{number}/vmlinuz": small for number in range(9)})
    server = serve("--max-member-size=2M", "--max-package-size=8M", tmp_path)
    listed = listed_problems(server)
    assert "--max-member-size" in listed["vmlinux.zst"] and "--max-member-size" in listed["vmlinuz"]
    assert "--max-package-size" in listed["many.tar"]
    assert server.api("/files")["items"] == []
