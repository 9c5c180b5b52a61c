"""How a file is sent: headers, conditions, ranges, codings and sections."""

import gzip
import os
import socket
from email.utils import formatdate

import pytest
import zstandard

from tests.support.elf.copies import Copies
from tests.support.elf.modules import section_of
from tests.support.elf.userspace import build_program
from tests.support.indexer.packages import make_deb
from tests.support.server.clients import run_client

MTIME = 1_000_000_000
DECODERS = {
    "identity": bytes,
    "gzip": gzip.decompress,
    "zstd": lambda body: zstandard.ZstdDecompressor().decompressobj().decompress(body),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("packages")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_program(tmp_path_factory.mktemp("program"))


@pytest.fixture(scope="module")
def copies(module):
    return Copies(module("riscv64"), 1)


@pytest.fixture(scope="module")
def server(serve_shared, folder, program, copies):
    make_deb(folder / "dbg.deb", {program.debug_name: program.debug, "/m.ko": copies.original(0)})
    (folder / "greeter").write_bytes(program.stripped.read_bytes())
    os.utime(folder / "greeter", (MTIME, MTIME))
    return serve_shared(folder)


@pytest.fixture(params=["as it is", "relocated"])
def file(request, program, copies):
    """A path, and the bytes that it must give."""
    if request.param == "relocated":
        return f"/buildid/{copies.build_id(0)}/debuginfo", copies.portable(0)
    return program.url(), program.debug.read_bytes()


def test_headers_of_a_member(server, folder, program):
    headers = server.get(program.url()).headers
    assert headers["X-DEBUGINFOD-FILE"] == program.debug_name
    assert headers["X-DEBUGINFOD-ARCHIVE"] == str(folder / "dbg.deb")
    assert headers["Cache-Control"] == "public"


def test_headers_of_a_loose_file(server, folder, program):
    headers = server.get(program.url("executable")).headers
    assert headers["X-DEBUGINFOD-FILE"] == str(folder / "greeter")
    assert headers["X-DEBUGINFOD-ARCHIVE"] is None
    assert headers["Last-Modified"] == "Sun, 09 Sep 2001 01:46:40 GMT"


@pytest.mark.parametrize("coding", DECODERS)
def test_codings(server, file, coding):
    path, expected = file
    response = server.get(path, {"Accept-Encoding": coding})
    assert response.headers.get("Content-Encoding", "identity") == coding
    assert DECODERS[coding](response.body) == expected
    assert response.headers["X-DEBUGINFOD-SIZE"] == str(len(expected))
    assert "Accept-Encoding" in response.headers["Vary"]


def test_each_coding_and_view_has_a_tag_of_its_own(server, copies):
    tags = {
        server.get(f"{view}/buildid/{copies.build_id(0)}/debuginfo", {"Accept-Encoding": coding})
        .headers["ETag"]
        for view in ("/portable", "/original", "/linked")
        for coding in DECODERS
    }
    assert len(tags) == 9


@pytest.mark.parametrize("coding", DECODERS)
def test_head_has_the_headers_of_get(server, file, coding):
    head, get = (server.request(method, file[0], headers={"Accept-Encoding": coding})
                 for method in ("HEAD", "GET"))
    for response in (head, get):
        for name in ("Date", "Connection", "Transfer-Encoding"):
            del response.headers[name]
    assert (head.status, sorted(head.headers.items())) == (200, sorted(get.headers.items()))


@pytest.mark.parametrize(
    "text, part",
    [("10-19", slice(10, 20)), ("100-", slice(100, None)), ("-7", slice(-7, None)),
     ("5-99999999", slice(5, None))],
)
def test_a_range_counts_plain_bytes_and_is_never_compressed(server, file, text, part):
    path, whole = file
    response = server.get(path, {"Range": f"bytes={text}", "Accept-Encoding": "zstd, gzip"})
    first, end, _ = part.indices(len(whole))
    assert (response.status, response.body) == (206, whole[part])
    assert response.headers["Content-Range"] == f"bytes {first}-{end - 1}/{len(whole)}"
    assert response.headers["Content-Encoding"] is None


def test_a_range_past_the_end_is_416(server, file):
    path, whole = file
    response = server.get(path, {"Range": f"bytes={len(whole)}-"})
    assert (response.status, response.headers["Content-Range"]) == (416, f"bytes */{len(whole)}")


def test_if_range_gives_the_whole_of_a_file_that_has_changed(server, file):
    path, whole = file
    tag = server.get(path).headers["ETag"]
    assert server.get(path, {"Range": "bytes=0-3", "If-Range": tag}).body == whole[:4]
    assert server.fetch(path, {"Range": "bytes=0-3", "If-Range": '"other"'}) == whole


@pytest.mark.parametrize("coding", DECODERS)
def test_if_none_match(server, file, coding):
    headers = {"Accept-Encoding": coding}
    tag = server.get(file[0], headers).headers["ETag"]
    response = server.get(file[0], {**headers, "If-None-Match": f'"other", {tag}'})
    assert (response.status, response.headers["ETag"]) == (304, tag)
    assert server.get(file[0], {**headers, "If-None-Match": '"other"'}).status == 200


@pytest.mark.parametrize("age, status", [(-1, 200), (0, 304), (1, 304)])
def test_if_modified_since(server, program, age, status):
    headers = {"If-Modified-Since": formatdate(MTIME + age, usegmt=True)}
    assert server.get(program.url("executable"), headers).status == status


def test_no_condition_makes_a_missing_section_exist(server, program):
    assert server.get(program.url("section/.none"), {"If-None-Match": "*"}).status == 404


def what_follows_the_head(server, method, path, headers):
    """The status, and all after the reply's head, when a second request follows at once."""
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(
            f"{method} {path} HTTP/1.1\r\nHost: a\r\n{headers}\r\n\r\n"
            "GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n".encode()
        )
        head, rest = connection.makefile("rb").read().split(b"\r\n\r\n", 1)
    return int(head.split()[1]), rest


@pytest.mark.parametrize("coding", DECODERS)
def test_a_304_keeps_the_connection(server, file, coding):
    headers = f"Accept-Encoding: {coding}\r\nIf-None-Match: *"
    status, rest = what_follows_the_head(server, "GET", file[0], headers)
    assert status == 304 and rest.startswith(b"HTTP/1.1 200")


@pytest.mark.parametrize(
    "coding, following", [("identity", b"HTTP/1.1 200"), ("zstd", b"HTTP/1.1 200"), ("gzip", b"")]
)
def test_head_sends_no_stray_bytes(server, file, coding, following):
    status, rest = what_follows_the_head(server, "HEAD", file[0], f"Accept-Encoding: {coding}")
    assert (status, rest[:12]) == (200, following)


@pytest.mark.parametrize("slack, status", [(-1, 406), (0, 200)])
def test_maxsize_counts_the_decoded_file(server, file, slack, status):
    path, whole = file
    headers = {"X-DEBUGINFOD-MAXSIZE": len(whole) + slack, "Accept-Encoding": "zstd"}
    assert server.get(path, headers).status == status


def test_a_real_client_understands_406(server, program):
    command = ["env", "DEBUGINFOD_MAXSIZE=100", "debuginfod-find", "debuginfo", program.build_id]
    assert "too large" in run_client(server.url, *command, check=False).stderr


@pytest.mark.parametrize("name", [".debug_info", ".debug_str", ".text", ".rodata"])
def test_a_section_comes_from_whichever_file_has_its_bytes(server, program, name):
    assert server.fetch(program.url(f"section/{name}")) == section_of(program.full, name)


@pytest.mark.parametrize("name", [".bss", ".none"])
def test_a_section_without_bytes_is_404(server, program, name):
    assert server.get(program.url(f"section/{name}")).status == 404


def test_a_modules_section_is_that_of_the_view(server, copies, tmp_path):
    sections = []
    for view, whole in (("portable", copies.portable(0)), ("original", copies.original(0))):
        (tmp_path / view).write_bytes(whole)
        sections.append(server.fetch(f"/{view}/buildid/{copies.build_id(0)}/section/.debug_line"))
        assert sections[-1] == section_of(tmp_path / view, ".debug_line")
    assert sections[0] != sections[1]
