"""Every format gives the same bytes from the store, and again once the store has been deleted."""

import bz2
import gzip
import io
import itertools
import lzma
import random
import struct
import tarfile
import zipfile
from urllib.parse import quote

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.elf.samples import compile_program, small_program, write_files
from tests.support.indexer.packages import (
    RPM_PAYLOADS, HardLink, Symlink, make_ar, make_deb, make_rpm, make_tar, make_zip,
    rpm_payload_offset, staged, strip_cpio,
)
from tests.support.indexer.serving import extractions, without_store
from tests.support.programs import run
from tests.support.server.clients import gdb

NAME = "/usr/lib/debug/a b+ü.debug"
NOISE = random.Random(1).randbytes(3001)


def tar_bytes(files, form=tarfile.GNU_FORMAT):
    out = io.BytesIO()
    with staged(files) as root, tarfile.open(fileobj=out, mode="w", format=form) as tar:
        for name in files:
            tar.add(root / name.lstrip("/"), "." + name)
    return out.getvalue()


def written(path, contents):
    path.write_bytes(contents)
    return path


CONTROL = gzip.compress(tar_bytes({"/control": b"Package: sample\nVersion: 1\n"}))


def old_deb(suffix, compress):
    """dpkg-deb still reads these, but no longer makes them."""
    return lambda path, files: make_ar(path, {
        "debian-binary": b"2.0\n",
        "control.tar.gz": CONTROL,
        f"data.tar.{suffix}": compress(tar_bytes(files)),
    })


def apk(path, files):
    """A gzip stream for each part of one tar, of which only the last has the end mark."""
    head = tar_bytes({"/.PKGINFO": b"pkgname = sample\n"}, tarfile.USTAR_FORMAT)[:1024]
    return written(path, gzip.compress(head) + gzip.compress(tar_bytes(files, tarfile.PAX_FORMAT)))


def openwrt_ipk(path, files):
    data = gzip.compress(tar_bytes(files))
    parts = {"/debian-binary": b"2.0\n", "/data.tar.gz": data, "/control.tar.gz": CONTROL}
    return written(path, gzip.compress(tar_bytes(parts)))


def python_zip(path, files):
    """It marks names as UTF-8, and gives files no type."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive:
        for name, contents in files.items():
            archive.writestr(name[1:], contents)
    return path


def nested(path, files):
    with staged({}) as scratch:
        inner = make_zip(scratch / "inner.zip", files)
        middle = make_tar(scratch / "middle.tar.xz", {"/pad": NOISE, "/inner.zip": inner})
        return make_deb(path, {"/usr/src/middle.tar.xz": middle}, "gzip")


def two_xz_streams(path, files):
    whole = tar_bytes(files)
    return written(path, lzma.compress(whole[:6000]) + bytes(4) + lzma.compress(whole[6000:]))


def lzma_tar(sized=False, **properties):
    """With `sized`, the header states the size, as the LZMA SDK's does."""
    def make(path, files):
        whole = tar_bytes(files)
        filters = [{"id": lzma.FILTER_LZMA1, **properties}]
        packed = lzma.compress(whole, lzma.FORMAT_ALONE, filters=filters)
        size = struct.pack("<q", len(whole) if sized else -1)
        run("xz", "--format=lzma", "--test", written(path, packed[:5] + size + packed[13:]))
        return path

    return make


def after_skippable_frame(number):
    def make(path, files):
        frame = struct.pack("<II", 0x184D2A50 + number, 4) + b"note"
        return written(path, frame + make_tar(path, files, "zstd").read_bytes())

    return make


def starting_with(name):
    """A tar starts with a name, which must not pass for the header of lzma."""
    def make(path, files):
        return written(path, tarfile.TarInfo(name).tobuf() + tar_bytes(files))

    return make


def unpadded_tar(path, files):
    """As `umoci insert` writes a layer. The last of `files` does not end with a zero."""
    return written(path, gzip.compress(tar_bytes(files).rstrip(b"\0")))


def sparse_tar(path, files):
    with staged(files) as root:
        run("fallocate", "--dig-holes", root / NAME[1:])
        run("tar", "--sparse", "--hole-detection=raw", "-cf", path, "-C", root, ".")
    with tarfile.open(path) as tar:
        assert tar.getmember("." + NAME).issparse()
    return path


def stripped_rpm(path, files):
    return strip_cpio(make_rpm(path, files, "none"))


def with_option(make, *options):
    return lambda path, files: make(path, files, *options)


FORMATS = {
    **{f"{kind}.deb": with_option(make_deb, kind) for kind in ("none", "gzip", "xz", "zstd")},
    "bzip2.deb": old_deb("bz2", bz2.compress),
    "lzma.deb": old_deb("lzma", lambda data: lzma.compress(data, lzma.FORMAT_ALONE)),
    "ubuntu.ddeb": with_option(make_deb, "zstd"),
    **{f"{kind}.rpm": with_option(make_rpm, kind) for kind in RPM_PAYLOADS},
    "long-window.rpm": with_option(make_rpm, "w3L30.zstdio"),
    "stripped.rpm": stripped_rpm,
    "arch.pkg.tar.zst": make_tar,
    "arch.pkg.tar.xz": make_tar,
    "arch.pkg.tar.lz4": with_option(make_tar, "lz4"),
    "arch.pkg.tar.lz": with_option(make_tar, "lzip"),
    "arch.pkg.tar.Z": with_option(make_tar, "compress"),
    "alpine.apk": apk,
    "yocto.ipk": old_deb("gz", gzip.compress),
    "openwrt.ipk": openwrt_ipk,
    "plain.tar": make_tar,
    "gzip.tgz": make_tar,
    "bzip2.tar.bz2": make_tar,
    "legacy.tar.lz4": with_option(make_tar, "lz4 -l"),
    "zero.tar.lzma": lzma_tar(lc=0, lp=0, pb=0),
    "highest.tar.lzma": lzma_tar(lc=0, lp=4, pb=4, dict_size=4096),
    "sized.tar.lzma": lzma_tar(sized=True, pb=0, dict_size=3 << 20),
    **{f"skippable{number}.tar.zst": after_skippable_frame(number) for number in (0, 3, 15)},
    **{f"name{len(name)}.tar": starting_with(name) for name in ("]", "a@", "abcdef")},
    "unpadded.tar.gz": unpadded_tar,
    "sparse.tar": sparse_tar,
    "streams.tar.xz": two_xz_streams,
    "deflated.zip": make_zip,
    "stored.zip": with_option(make_zip, "-0"),
    "zip64.zip": with_option(make_zip, "-fz"),
    "python.zip": python_zip,
    "nested.deb": nested,
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The gaps between its segments are wide enough to become holes in a sparse file."""
    return small_program(tmp_path_factory.mktemp("program"), "-zmax-page-size=8192")


@pytest.fixture(scope="module")
def packages(program, tmp_path_factory):
    """For each format, its package and the program in it."""
    folder = tmp_path_factory.mktemp("packages")
    made = {}
    for number, (name, make) in enumerate(FORMATS.items()):
        twin = program.twin(number)
        files = {"/usr/before": NOISE, NAME: twin.bytes, "/usr/zafter": b"odd"}
        made[name] = make(folder / name, files), twin
    return made


@pytest.fixture(scope="module")
def server(serve_shared, packages):
    return serve_shared(packages["xz.deb"][0].parent)


@pytest.fixture(scope="module")
def emptied(serve_shared, packages):
    folder = packages["xz.deb"][0].parent
    return without_store(serve_shared, serve_shared(folder), folder)


def fetch_both_ways(serve, path, *arguments):
    first = serve(*arguments)
    stored = first.fetch(path)
    assert extractions(first) == 0
    second = without_store(serve, first, *arguments)
    assert second.fetch(path) == stored
    assert extractions(second) > 0
    return stored


def problems(server):
    return [line for line in server.log.splitlines() if "warning" in line.lower()]


@pytest.mark.parametrize("name", FORMATS)
def test_served_from_the_store(server, packages, name):
    package, twin = packages[name]
    response = server.get(f"/buildid/{twin.build_id}/debuginfo")
    assert response.body == twin.bytes
    assert response.headers["X-DEBUGINFOD-ARCHIVE"] == str(package)
    (found, *_) = server.get(f"/metadata?key=buildid&value={twin.build_id}").json()["results"]
    assert found["file"] == NAME
    assert extractions(server) == 0


@pytest.mark.parametrize("name", FORMATS)
def test_extracted_again(emptied, packages, name):
    twin = packages[name][1]
    assert emptied.fetch(f"/buildid/{twin.build_id}/debuginfo") == twin.bytes
    assert extractions(emptied) > 0


def test_sound_packages_have_no_problems(server):
    assert problems(server) == []


def linked_files(program):
    return {
        "/a/first": program.bytes,
        "/a/other": NOISE,
        "/a/symlink": Symlink("first"),
        "/b/second": HardLink("/a/first"),
        "/c/empty": b"",
        "/c/third": HardLink("/a/first"),
    }


@pytest.mark.parametrize("name", ["xz.deb", "zstd.rpm", "stripped.rpm", "plain.tar"])
def test_a_hard_linked_file_has_all_of_its_names(serve, program, tmp_path, name):
    package = FORMATS[name](tmp_path / name, linked_files(program))
    server = serve(package)
    for query in ("key=glob&value=/*/*", f"key=buildid&value={program.build_id}"):
        results = server.get(f"/metadata?{query}").json()["results"]
        names = [result["file"] for result in results if result["type"] == "debuginfo"]
        assert names == ["/a/first", "/b/second", "/c/third"]
    path = f"/buildid/{program.build_id}/executable"
    assert server.fetch(path) == program.bytes
    assert without_store(serve, server, package).fetch(path) == program.bytes


def test_rpm_itself_reads_the_stripped_cpio_of_these_tests(program, tmp_path):
    package = stripped_rpm(tmp_path / "stripped.rpm", linked_files(program))
    assert package.read_bytes().count(b"07070X") == 9
    with package.open("rb") as file:
        converted = run("rpm2archive", "-n", "-", stdin=file, text=False).stdout
    with tarfile.open(fileobj=io.BytesIO(converted)) as tar:
        assert tar.extractfile("./b/second").read() == program.bytes
        assert tar.extractfile("./a/other").read() == NOISE


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_an_rpm_with_a_file_of_4_gib(serve, program, tmp_path):
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate((4 << 30) + 1)
    files = {"/0/huge": tmp_path / "huge", **linked_files(program)}
    package = make_rpm(tmp_path / "huge.rpm", files)
    contents = package.read_bytes()
    head = run("sh", "-c", "zstd -dc | head -c6", input=contents[rpm_payload_offset(contents):],
               text=False)
    assert head.stdout == b"07070X"
    path = f"/buildid/{program.build_id}/debuginfo"
    assert fetch_both_ways(serve, path, package) == program.bytes


def test_a_dwz_supplement_is_served_by_its_own_build_id(serve, tmp_path):
    fields = b"".join(b"long field_%d;" % number for number in range(50))
    main = b'#include "shared.h"\nstruct both shared; int main(void) { return %d; }'
    header = b"struct both {%s};" % fields
    write_files(tmp_path, {"shared.h": header, "a.c": main % 0, "b.c": main % 1})
    a, b = (compile_program(tmp_path, f"{name}.c", name=name) for name in "ab")
    run("dwz", "-m", "common", "-M", "/usr/lib/debug/.dwz/common", "a", "b", cwd=tmp_path)
    common = tmp_path / "common"
    folder = tmp_path / "packages"
    make_deb(folder / "common.deb", {"/usr/lib/debug/.dwz/common": common})
    make_deb(folder / "programs.deb", {"/usr/bin/a": a.path, "/usr/bin/b": b.path})

    path = f"/buildid/{build_id_of(common)}/debuginfo"
    assert fetch_both_ways(serve, path, folder) == common.read_bytes()
    server = serve(folder, "--source-root", tmp_path)
    run("strip", a.path)
    assert "field_49" in gdb("ptype shared", file=a.path, url=server.url).stdout
    source = server.fetch(f"/buildid/{a.build_id}/source{quote(str(tmp_path))}/a.c")
    assert source == main % 0


@pytest.mark.parametrize("command", ["base64 -d", "base64 -d <", "(base64 -d)<"])
def test_a_name_is_one_argument_to_a_command(serve, program, tmp_path, command):
    folder = tmp_path / "packages"
    folder.mkdir()
    encoded = run("base64", make_tar(tmp_path / "a.tgz", {NAME: program.bytes})).stdout
    (folder / "-a b;false '$(false)' \"`false`\" *\n.b64").write_text(encoded)
    path = f"/buildid/{program.build_id}/debuginfo"
    assert fetch_both_ways(serve, path, f"-Z.b64={command}", folder) == program.bytes


def test_a_failing_command_is_reported(serve, tmp_path):
    server = serve("-Z.odd=false", written(tmp_path / "a.odd", b"x"))
    (problem,) = problems(server)
    assert "a.odd: the command 'false': failed with status 1" in problem


def test_too_deep_an_archive_spoils_only_itself(serve, program, tmp_path):
    deep = program.twin(1000)
    inner = make_tar(tmp_path / "inner.tar", {"/deep": deep.bytes})
    middle = make_tar(tmp_path / "middle.tar", {"/inner.tar": inner, "/shallow": program.bytes})
    server = serve("--max-archive-depth=1", make_tar(tmp_path / "outer.tar", {"/m.tar": middle}))
    assert server.fetch(f"/buildid/{program.build_id}/debuginfo") == program.bytes
    assert server.get(f"/buildid/{deep.build_id}/debuginfo").status == 404
    (problem,) = problems(server)
    assert "/inner.tar: is nested deeper than --max-archive-depth" in problem


def test_only_the_xz_blocks_of_a_member_are_read(serve, program, tmp_path):
    twins = [program.twin(2000 + number) for number in range(4)]
    noise = random.Random(2)
    files = {}
    for number, twin in enumerate(twins):
        files |= {f"/pad{number}": noise.randbytes(20000), f"/program{number}": twin.bytes}
    package = make_tar(tmp_path / "blocks.tar.xz", files, "xz -0 -T2 --block-size=4096")
    first = serve(package)
    first.stop()
    first.delete_store()

    # Damage the first block, which decoding from the start would have to pass.
    run("cp", "-p", package, tmp_path / "time")
    with package.open("r+b") as file:
        file.seek(100)
        file.write(bytes(100))
    run("touch", "-r", tmp_path / "time", package)
    assert run("xz", "-t", package, check=False).returncode != 0

    second = serve("--disable-search", package, state=first.state)
    for twin in reversed(twins):
        assert second.fetch(f"/buildid/{twin.build_id}/debuginfo") == twin.bytes


def cut(count):
    return lambda data: data[:count]


def halve(data):
    return data[:len(data) // 2]


def flip(offset):
    return lambda data: data[:offset] + bytes([data[offset] ^ 0x55]) + data[offset:][1:]


def in_payload(damage):
    return lambda data: data[:(at := rpm_payload_offset(data))] + damage(data[at:])


DAMAGE = [
    ("xz.deb", cut(0), "the file is empty"),
    ("xz.deb", cut(30), "truncated"),
    ("xz.deb", halve, "truncated: the part at offset"),
    ("xz.deb", flip(-300), "bad xz data"),
    ("xz.deb", flip(66), "malformed ar header"),
    ("xz.deb", lambda data: data.replace(b"data.tar", b"misc.tar"), "has no data.tar"),
    ("xz.deb", lambda data: b"<html>404</html>" * 100, "Unrecognized archive format"),
    ("zstd.rpm", cut(200), "truncated rpm header"),
    ("zstd.rpm", flip(96), "no rpm header at offset 0x60"),
    ("zstd.rpm", flip(104), "oversized rpm header"),
    ("zstd.rpm", in_payload(cut(0)), "the rpm has no payload"),
    ("zstd.rpm", cut(-1), "truncated zstd data"),
    ("gzip.rpm", flip(-6), "bad gzip data"),
    ("bzip2.rpm", in_payload(halve), "truncated bzip2 data"),
    ("none.rpm", in_payload(halve), "bad archive"),
    ("stripped.rpm", in_payload(halve), "truncated cpio archive"),
    ("stripped.rpm", cut(-124), "truncated cpio archive"),
    ("stripped.rpm", in_payload(flip(16)), "bad cpio entry at offset 0x10"),
    ("stripped.rpm", in_payload(lambda data: b"07070X0000ffff" + data[14:]), "file number 65535"),
    ("plain.tar", halve, "bad archive: Truncated"),
    ("plain.tar", lambda data: data.rstrip(b"\0")[:-1], "bad archive: Truncated"),
    ("arch.pkg.tar.xz", cut(-1), "truncated xz data"),
    ("arch.pkg.tar.lz4", halve, "truncated lz4 input"),
    ("deflated.zip", cut(-30), "the zip has no directory at its end"),
    ("stored.zip", flip(8000), "bad CRC"),
    ("alpine.apk", lambda data: b"ADBd" + data, "version 3 of Alpine's format"),
]


@pytest.fixture(scope="module")
def damaged(serve_shared, packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("damaged")
    for number, (name, damage, _) in enumerate(DAMAGE):
        written(folder / f"{number}-{name}", damage(packages[name][0].read_bytes()))
    server = serve_shared(folder)
    server.rescan()
    return server


@pytest.mark.parametrize("number", range(len(DAMAGE)))
def test_damage_is_logged_once_with_its_reason(damaged, packages, number):
    name, _, reason = DAMAGE[number]
    (line,) = [line for line in problems(damaged) if f"/{number}-{name}: " in line]
    assert reason in line
    assert damaged.get(f"/buildid/{packages[name][1].build_id}/debuginfo").status == 404


def test_no_truncated_package_passes_for_whole(serve, packages, tmp_path):
    names = ["zstd.deb", "xz.rpm", "stripped.rpm", "gzip.tgz", "deflated.zip", "openwrt.ipk"]
    for name, eighths in itertools.product(names, range(1, 8)):
        whole = packages[name][0].read_bytes()
        written(tmp_path / f"{eighths}-{name}", whole[:len(whole) * eighths // 8])
    server = serve(tmp_path)
    assert len(problems(server)) == 7 * len(names)
    assert server.get("/metadata?key=glob&value=/*/*/*/*").json()["results"] == []
