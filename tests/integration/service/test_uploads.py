"""Uploads, and the tokens that guard them and everything else."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.elf.copies import Copies
from tests.support.elf.modules import DEMO, section_of
from tests.support.indexer.packages import make_deb, make_tar
from tests.support.programs import RELINFOD, run
from tests.support.server.clients import run_client
from tests.support.server.footprint import unnamed_files
from tests.support.server.openapi import check_answer
from tests.support.server.process import wait_until

READ = {"Authorization": "Bearer r3ad-secret"}
WRITE = {"Authorization": "Bearer wr1te-secret"}


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "tokens"
    path.write_text("# the team\nread r3ad-secret\n\nwrite wr1te-secret  # CI\n")
    return path


@pytest.fixture
def start(serve, tokens, tmp_path):
    def start(*arguments, **options):
        folder = tmp_path / "uploads"
        return serve("-v", "--upload-dir", folder, "--token-file", tokens, *arguments, **options)

    return start


@pytest.fixture
def package(module, tmp_path):
    return make_deb(tmp_path / "sensor.deb", {"/usr/lib/debug/sensor.ko": module().full})


def upload(server, name, body, headers=WRITE):
    return server.request("PUT", f"/api/v1/packages/{name}", body, headers)


def test_curl_uploads_a_package_that_is_then_served(start, package, module, tmp_path):
    server = start()
    header = f"Authorization: {WRITE['Authorization']}"
    answer = json.loads(
        run("curl", "-sSf", "-T", package, "-H", header, f"{server.url}/api/v1/packages/").stdout
    )
    check_answer("put", "/packages/sensor.deb", answer, "201")
    assert answer == {"name": "sensor.deb", "build_ids": [module().build_id], "problems": []}
    original = server.fetch(f"/original/buildid/{module().build_id}/debuginfo")
    assert original == module().full.read_bytes()
    assert (tmp_path / "uploads/sensor.deb").read_bytes() == package.read_bytes()
    assert "secret" not in server.log


def test_the_same_bytes_succeed_again_and_others_conflict(start, package, tmp_path):
    server, body = start(), package.read_bytes()
    assert upload(server, "a.deb", body).status == 201
    assert upload(server, "a.deb", body).status == 200
    assert upload(server, "a.deb", body[:-1] + b"!").status == 409
    assert [path.read_bytes() for path in (tmp_path / "uploads").iterdir()] == [body]


def test_an_upload_outlasts_a_kill_and_the_loss_of_the_index(start, package, module):
    server = start()
    assert upload(server, "a.deb", package.read_bytes()).status == 201
    server.kill()
    assert start().get(f"/buildid/{module().build_id}/debuginfo").status == 200


def test_an_unreadable_package_is_refused_and_leaves_its_name_free(start, package):
    server = start()
    refusal = upload(server, "a.deb", package.read_bytes()[:-100])
    assert refusal.status == 422 and "truncated" in refusal.json()["detail"]
    assert upload(server, "notes.txt", b"hello").status == 422
    assert upload(server, "a.deb", package.read_bytes()).status == 201


@pytest.mark.parametrize("first", ["scanned", "uploaded"])
def test_an_upload_never_displaces_what_is_served(start, module, package, first):
    real = module().full.read_bytes()
    names = section_of(module().full, ".debug_str")
    forged = real.replace(names, names.replace(b"calibrated", b"forged_bit"))
    assert forged != real

    server = start(package) if first == "scanned" else start()
    if first == "uploaded":
        assert upload(server, "z.ko", real).status == 201
    assert upload(server, "a.ko", forged).json()["build_ids"] == [module().build_id]
    server.rescan()
    assert server.fetch(f"/original/buildid/{module().build_id}/debuginfo") == real


@pytest.mark.parametrize("name", ["..", "..%2Fx.deb", ".hidden.deb", "a%0Ab.deb", "a" * 300])
def test_a_name_cannot_leave_the_folder(start, package, tmp_path, name):
    assert upload(start(), name, package.read_bytes()).status == 400
    assert list((tmp_path / "uploads").iterdir()) == []


def test_uploading_needs_a_write_token(start, package, tmp_path):
    server, body = start(), package.read_bytes()
    anonymous = upload(server, "a.deb", body, {})
    assert anonymous.status == 401 and "Bearer" in anonymous.headers["WWW-Authenticate"]
    assert upload(server, "a.deb", body, {"Authorization": "Bearer wr1te-secre"}).status == 401
    assert upload(server, "a.deb", body, {"Authorization": "Bearer "}).status == 401
    assert upload(server, "a.deb", body, READ).status == 403
    assert list((tmp_path / "uploads").iterdir()) == []


def test_uploads_are_off_by_default(serve, package):
    refusal = upload(serve(), "a.deb", package.read_bytes())
    assert refusal.status == 403 and "--upload-dir" in refusal.json()["detail"]


@pytest.mark.parametrize("chunked", [False, True])
def test_an_upload_over_the_limit_is_refused(start, chunked, tmp_path):
    body = bytes(5000)
    refusal = upload(start("--max-upload-size=4K"), "a.deb", iter([body]) if chunked else body)
    assert refusal.status == 413 and "--max-upload-size" in refusal.json()["detail"]
    assert list((tmp_path / "uploads").iterdir()) == []


def test_require_token_guards_all_but_the_health_check(start, package, module):
    server = start("--require-token", package, wait=False)
    file = f"/buildid/{module().build_id}/debuginfo"
    for path in [file, "/linked" + file, "/metrics", "/api/v1/status", "/api/v1/openapi.json"]:
        assert server.get(path).status == 401, path
        assert server.get(path, READ).status == server.get(path, WRITE).status == 200, path
    assert server.get("/api/v1/no/such/route").status == 401
    assert server.fetch("/healthz") == b"ok\n"
    assert server.get(file, READ).headers["Cache-Control"].startswith("private")


def test_a_real_client_sends_its_token_from_a_headers_file(start, package, module, tmp_path):
    server = start("--require-token", package, wait=False)
    headers = tmp_path / "headers"
    headers.write_text(f"Authorization: {READ['Authorization']}\n")
    find = ["debuginfod-find", "debuginfo", module().build_id]
    assert run_client(server.url, *find, check=False).returncode != 0
    run_client(server.url, "env", f"DEBUGINFOD_HEADERS_FILE={headers}", *find)


@pytest.mark.parametrize(
    "text",
    [b"\xef\xbb\xbfread r3ad-secret\r\n", b"# x\rREAD\tr3ad-secret", b"  read  r3ad-secret \n"],
)
def test_token_files_as_editors_save_them(start, tokens, text):
    tokens.write_bytes(text)
    assert start("--require-token", wait=False).get("/metrics", READ).status == 200


@pytest.mark.parametrize(
    "text, reason",
    [
        (b"read a\nsecret\n", "line 2: expected"),
        (b"write secret more\n", "line 1: expected"),
        (b'read "secret"\n', "without quotes"),
        ("read secret\n".encode("utf-16"), "UTF-16"),
        (b"# nobody\n", "no token"),
    ],
)
def test_a_bad_token_file_stops_the_server_without_showing_a_token(tokens, text, reason):
    tokens.write_bytes(text)
    flags = ["-d", ":memory:", "-p0", "--listen-address=127.0.0.1", "--token-file", tokens]
    result = run(RELINFOD, *flags, check=False)
    assert result.returncode == 1 and reason in result.stderr and "secret" not in result.stderr


def test_an_upload_never_displaces_a_source(start, module, tmp_path):
    source = DEMO / "sensor.c"
    server = start("--source-root", DEMO, make_tar(tmp_path / "a.tar", {"/a.ko": module().full}))
    forged = make_tar(tmp_path / "forged.tar", {str(source): b"forged"})
    assert upload(server, "forged.tar", forged.read_bytes()).status == 201
    assert server.fetch(f"/buildid/{module().build_id}/source{source}") == source.read_bytes()


def test_an_upload_with_a_forged_hash_takes_no_other_files_place(start, module, tmp_path):
    """Editing the index stands in for finding a collision."""
    copies = Copies(module(), 2)
    server = start(copies.pack(tmp_path / "scanned.tar", [0]))
    server.delete_store()
    assert upload(server, "a.tar", copies.pack(tmp_path / "a.tar", [1]).read_bytes()).status == 201
    with closing(sqlite3.connect(server.index)) as index, index:
        index.execute("UPDATE members SET digest = (SELECT digest FROM members WHERE package = 2)")
    response = server.get(f"/buildid/{copies.build_id(0)}/debuginfo")
    assert (response.status, response.body != copies.portable(1)) == (503, True)
    copies.check(server, 1)
    assert server.metrics()["relinfod_extractions_total"] == 1


@pytest.mark.parametrize("chunked", [False, True])
def test_total_upload_size(start, module, tmp_path, chunked):
    copies, server = Copies(module(), 3), start("--max-total-upload-size=5M")

    def send(number, size=2 << 20):
        body = copies.original(number) + bytes(size)
        return upload(server, f"m{number}.ko", iter([body]) if chunked else body)

    assert [send(0).status, send(1).status] == [201, 201]
    for refusal in send(2), send(2, size=70 << 20):
        assert refusal.status == 413 and "--max-total-upload-size" in refusal.json()["detail"]
    assert send(1).status == 200
    (tmp_path / "uploads/m0.ko").unlink()
    assert send(2).status == 201


def test_uploads_that_are_arriving_count_against_the_total(start, module):
    server, body = start("--max-total-upload-size=5M"), module().full.read_bytes() + bytes(4 << 20)
    with closing(server.connect()) as slow:
        headers = WRITE | {"Content-Length": len(body)}
        slow.request("PUT", "/api/v1/packages/a.ko", body[:-1], headers)
        wait_until(lambda: unnamed_files(server, 3 << 20), "most of it to arrive")
        assert upload(server, "b.ko", body).status == 503
    wait_until(lambda: upload(server, "a.ko", body).status == 201, "room")
