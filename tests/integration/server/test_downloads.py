"""How a file is sent: headers, conditions, ranges, codings and sections."""

import gzip
import os
import re
import socket
from email.utils import formatdate, parsedate
from urllib.request import Request, urlopen

import pytest
import zstandard

from tests.support.elf.copies import Copies
from tests.support.elf.modules import section_of
from tests.support.elf.userspace import build_program
from tests.support.indexer.packages import make_deb
from tests.support.programs import TOP
from tests.support.server.clients import run_client
from tests.support.server.nginx import free_port, nginx
from tests.support.server.process import wait_until

MTIME = 1_000_000_000
EARLY = "Mon, 01 Jan 1900 00:00:00 GMT"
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


@pytest.mark.parametrize("condition", [{"If-None-Match": "*"}, {"If-Match": '"other"'}])
def test_no_condition_makes_a_missing_section_exist(server, program, condition):
    assert server.get(program.url("section/.none"), condition).status == 404


@pytest.mark.parametrize(
    "conditions, status",
    [
        ({"If-Match": '"other", {tag}'}, 200),
        ({"If-Match": "*"}, 200),
        ({"If-Match": "{tag}", "Accept-Encoding": "gzip, zstd"}, 200),
        ({"If-Match": '"other"'}, 412),
        ({"If-Match": "W/{tag}"}, 412),
        ({"If-Match": '"other"', "If-None-Match": "{tag}"}, 412),
        ({"If-Match": "{tag}", "If-None-Match": "{tag}"}, 304),
        ({"If-Match": "{tag}", "If-Unmodified-Since": "{early}"}, 200),
        ({"If-Unmodified-Since": "yesterday"}, 200),
        ({"If-None-Match": "W/{tag}", "Range": "bytes=99999999-"}, 304),
        ({"If-None-Match": '"other"', "If-Modified-Since": "{date}"}, 200),
    ],
)
def test_preconditions_and_their_order(server, program, copies, conditions, status):
    module = f"/buildid/{copies.build_id(0)}"
    for path in (program.url(), f"{module}/debuginfo", f"{module}/section/.debug_str", "/"):
        known = server.get(path).headers
        values = {"tag": known["ETag"], "date": known["Last-Modified"], "early": EARLY}
        headers = {name: value.format(**values) for name, value in conditions.items()}
        for method in ("GET", "HEAD"):
            assert server.request(method, path, headers=headers).status == status, path


def test_if_unmodified_since(server, program):
    def status(date, **more):
        return server.get(program.url("executable"), {"If-Unmodified-Since": date, **more}).status

    assert [status(formatdate(MTIME + age, usegmt=True)) for age in (-1, 0, 1)] == [412, 200, 200]
    assert status(EARLY, **{"If-None-Match": "*"}) == 412
    assert server.get("/", {"If-Unmodified-Since": EARLY}).status == 200


def test_a_list_may_take_several_lines(server, file):
    tag = server.get(file[0]).headers["ETag"]
    for lines, status in [
        (f'If-None-Match: "other"\r\nif-none-match: {tag}', 304),
        ("Accept-Encoding: br\r\nAccept-Encoding: *;q=0", 406),
    ]:
        assert what_follows_the_head(server, "HEAD", file[0], lines)[0] == status


def test_only_its_own_date_vouches_for_a_relocated_file(serve, copies, tmp_path):
    (tmp_path / "m.ko").write_bytes(copies.original(0))
    os.utime(tmp_path / "m.ko", (MTIME, MTIME))
    server, path = serve(tmp_path / "m.ko"), f"/buildid/{copies.build_id(0)}/debuginfo"
    date = server.get(path).headers["Last-Modified"]
    # The first relocator gave the member's own date, and each later one adds a second.
    header = (TOP / "relocator/view.h").read_text()
    version = int(re.search(r"RELOCATOR_VERSION = (\d+)", header)[1])
    assert date == formatdate(MTIME + version - 1, usegmt=True)
    assert server.get(path, {"If-Modified-Since": date}).status == 304
    for other in (MTIME + version - 2, MTIME + 1000):
        assert server.get(path, {"If-Modified-Since": formatdate(other, usegmt=True)}).status == 200
    assert server.fetch(path, {"Range": "bytes=0-3", "If-Range": date}) == copies.portable(0)
    later = {"If-Modified-Since": formatdate(MTIME + 1000, usegmt=True)}
    assert server.get("/original" + path, later).status == 304


def test_last_modified_is_never_in_the_future(serve, program, tmp_path):
    (tmp_path / "greeter").write_bytes(program.stripped.read_bytes())
    os.utime(tmp_path / "greeter", (4e9, 4e9))
    headers = serve(tmp_path / "greeter").get(program.url("executable")).headers
    assert parsedate(headers["Last-Modified"]) <= parsedate(headers["Date"])


def test_a_real_client_dates_its_copy(server, program, tmp_path):
    command = ["env", f"DEBUGINFOD_CACHE_PATH={tmp_path}", "debuginfod-find", "executable"]
    copy = run_client(server.url, *command, program.build_id).stdout.strip()
    assert os.stat(copy).st_mtime == MTIME


@pytest.mark.parametrize("coding", ["zstd", "gzip"])
def test_nginx_revalidates_its_copy(server, copies, coding, tmp_path):
    port, path = free_port(), f"/buildid/{copies.build_id(0)}/debuginfo"
    settings = f"""proxy_cache_path cache keys_zone=files:1m;
        server {{ listen 127.0.0.1:{port}; location / {{
            proxy_pass {server.url}; proxy_http_version 1.1; proxy_set_header Connection "";
            proxy_cache files; proxy_cache_valid 200 1s; proxy_cache_revalidate on;
            add_header X-Cache $upstream_cache_status;
        }} }}"""

    def is_revalidated():
        request = Request(f"http://127.0.0.1:{port}{path}", headers={"Accept-Encoding": coding})
        with urlopen(request) as response:
            assert DECODERS[coding](response.read()) == copies.portable(0)
            assert response.headers["X-Cache"] != "EXPIRED"
            return response.headers["X-Cache"] == "REVALIDATED"

    with nginx(tmp_path, settings, port):
        wait_until(is_revalidated, "the copy to be revalidated")


def what_follows_the_head(server, method, path, headers):
    """The status, and all after the reply's head, when a second request follows at once."""
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(
            f"{method} {path} HTTP/1.1\r\nHost: a\r\n{headers}\r\n\r\n"
            "GET /healthz HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n".encode()
        )
        head, rest = connection.makefile("rb").read().split(b"\r\n\r\n", 1)
    return int(head.split()[1]), rest


@pytest.mark.parametrize("method, condition", [("HEAD", "X: y"), ("GET", "If-None-Match: *")])
@pytest.mark.parametrize(
    "coding, following", [("identity", b"HTTP/1.1 200"), ("zstd", b"HTTP/1.1 200"), ("gzip", b"")]
)
def test_head_and_304_send_no_stray_bytes(server, file, method, condition, coding, following):
    headers = f"Accept-Encoding: {coding}\r\n{condition}"
    status, rest = what_follows_the_head(server, method, file[0], headers)
    assert (status, rest[:12]) == (200 if method == "HEAD" else 304, following)


@pytest.mark.parametrize("coding", DECODERS)
def test_a_304_states_the_length_of_the_200_or_none(server, file, coding):
    whole = server.get(file[0], {"Accept-Encoding": coding}).headers
    same = server.get(file[0], {"Accept-Encoding": coding, "If-None-Match": whole["ETag"]})
    assert (same.status, same.headers["Content-Length"]) == (304, whole["Content-Length"])


def test_a_304_makes_no_file(serve, copies, tmp_path):
    server = serve(copies.pack(tmp_path / "a.tar", [0]))
    path = f"/buildid/{copies.build_id(0)}/debuginfo"
    tag = server.get(path).headers["ETag"]
    server.delete_store()
    same = server.get(path, {"If-None-Match": tag})
    assert (same.status, same.headers["Content-Length"]) == (304, None)
    assert not list(server.store.rglob("*.zst"))


def test_head_ignores_range(server, file):
    for text in ("0-9", "99999999-"):
        response = server.request("HEAD", file[0], headers={"Range": f"bytes={text}"})
        assert (response.status, response.headers["Content-Length"]) == (200, str(len(file[1])))


def test_a_target_may_be_a_whole_url(server, file):
    assert server.fetch(f"HTTP://other.example:1{file[0]}") == file[1]
    assert server.fetch("https://other.example") == server.fetch("/")
    assert server.get(f"{server.url}/api/v1/status?odd=1").json()["status"] == 400


@pytest.mark.parametrize("accepted", ["*;q=0", "identity;q=0", "br, identity;q=0"])
def test_no_acceptable_coding_is_406(server, file, accepted):
    assert server.get(file[0], {"Accept-Encoding": accepted, "If-None-Match": "*"}).status == 406


@pytest.mark.parametrize("coding", ["zstd", "gzip"])
def test_a_client_that_refuses_identity_never_gets_it(serve, tmp_path, program, coding):
    # It takes many blocks, and the store is left with only a plain copy.
    whole = program.stripped.read_bytes() + os.urandom(300_000)
    (tmp_path / "greeter").write_bytes(whole)
    server, path = serve(tmp_path / "greeter"), program.url("executable")
    tag = server.get(path, {"Range": "bytes=0-9"}).headers["ETag"]
    for entry in server.store.rglob("*.zst"):
        entry.unlink()
    headers = {"Accept-Encoding": f"{coding}, *;q=0", "Range": "bytes=0-9", "If-None-Match": tag}
    response = server.get(path, headers)
    assert (response.status, response.headers["Content-Encoding"]) == (200, coding)
    assert DECODERS[coding](response.body) == whole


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
