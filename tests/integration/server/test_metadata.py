"""/metadata, whose answers debuginfod-find(1) of elfutils 0.192 describes."""

import os
import select
from contextlib import closing
from urllib.parse import quote

import pytest

from tests.support.elf.samples import small_program
from tests.support.indexer.index_file import edited
from tests.support.indexer.packages import make_tar
from tests.support.programs import run
from tests.support.service.upstream import PATIENT

# Matching them takes millions of steps, so thousands of such names would take minutes.
LONG_NAME = "/" + "a" * 2000
SLOW_GLOB = "/*" + "[b-za]" * 1000 + "!"


def search(server, key, value, view=""):
    response = server.get(f"{view}/metadata?key={key}&value={quote(os.fsencode(value))}")
    assert (response.status, response.headers["Content-Type"]) == (200, "application/json")
    return response.json()


def names(answer):
    return sorted({result["file"] for result in answer["results"]})


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return small_program(tmp_path_factory.mktemp("program"))


ODD = os.fsdecode(b'/odd/"a+b"\n[x]\xff')


@pytest.fixture(scope="module")
def package(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("strip", program.path, "-o", folder / "stripped")
    run("objcopy", "--only-keep-debug", program.path, folder / "debug")
    return make_tar(folder / "a.tar", {
        "/usr/bin/hello": folder / "stripped",
        "/usr/bin/script": b"#!/bin/sh\n",
        "/usr/lib/debug/hello.debug": folder / "debug",
        ODD: program.twin(1).path,
    })


@pytest.fixture(scope="module")
def server(serve_shared, program, package):
    return serve_shared("--metadata-maxtime=0", package, program.path)


@pytest.mark.parametrize("view", ["", "/portable", "/original", "/linked"])
def test_a_file_in_a_package(server, program, package, view):
    found = {"buildid": program.build_id, "file": "/usr/bin/hello", "archive": str(package)}
    assert search(server, "file", "/usr/bin/hello", view) == {
        "results": [{"type": "executable", **found}], "complete": True,
    }


def test_a_loose_file_with_code_and_dwarf_is_listed_twice(server, program):
    found = {"buildid": program.build_id, "file": str(program.path)}
    assert search(server, "file", program.path)["results"] == [
        {"type": "executable", **found}, {"type": "debuginfo", **found},
    ]


def test_all_files_of_a_build_id(server, program):
    answer = search(server, "buildid", program.build_id.upper())
    packaged = ["/usr/bin/hello", "/usr/lib/debug/hello.debug"]
    assert names(answer) == sorted([str(program.path), *packaged])


@pytest.mark.parametrize("pattern, expected", [
    ("/usr/bin/*", ["/usr/bin/hello"]),
    ("/usr/*", []),
    ("*", []),
    ("*/usr/*/*/h?llo.[a-e]*", ["/usr/lib/debug/hello.debug"]),
    ("/usr/bin/[!h]*", []),
    ("/usr/bin/hell\\o", ["/usr/bin/hello"]),
    ("/usr/bin/HELLO", []),
    ("", []),
])
def test_a_glob_is_that_of_a_shell(server, pattern, expected):
    assert names(search(server, "glob", pattern)) == expected


def test_an_odd_name_keeps_the_json_well_formed(server):
    assert names(search(server, "file", ODD)) == ['/odd/"a+b"\n[x]\ufffd']


@pytest.mark.parametrize("query, reason", [
    ("", "needs the parameters key and value"),
    ("?key=file", "needs the parameters key and value"),
    ("?key=size&value=1", "unknown key 'size'"),
    ("?key=buildid&value=xyz", "build id"),
])
def test_a_bad_question(server, query, reason):
    response = server.get("/metadata" + query)
    assert response.status == 400
    assert reason in response.text


def test_a_deleted_package_is_left_out_at_once(serve, program, tmp_path):
    package = make_tar(tmp_path / "a.tar", {"/a": program.path})
    server = serve(package)
    assert names(search(server, "file", "/a")) == ["/a"]
    package.unlink()
    assert names(search(server, "file", "/a")) == []


def with_many_names(serve, package, count, name, *arguments):
    """A server whose /usr/bin/hello has `count` more hard links, each `name` and a number."""
    first = serve(package)
    first.stop()
    with edited(first.index) as index:
        index.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
            " INSERT INTO members SELECT package, 100 + i, ? || i, parent, position, form, offset,"
            " packed_size, mtime, digest, size, number FROM members, n"
            " WHERE name = '/usr/bin/hello'",
            (count, name),
        )
    return serve(package, *arguments, state=first.state)


def test_too_many_results_are_incomplete(serve, package):
    server = with_many_names(serve, package, 50001, "/many/", "--metadata-maxtime=0")
    answer = search(server, "glob", "/many/*")
    assert (len(answer["results"]), answer["complete"]) == (50000, False)


def test_a_slow_glob_is_cut_short(serve, package):
    server = with_many_names(serve, package, 5000, LONG_NAME, "--metadata-maxtime=1")
    assert search(server, "glob", SLOW_GLOB) == {"results": [], "complete": False}


def test_a_slow_glob_holds_up_no_look_up(serve, program, package):
    server = with_many_names(serve, package, 5000, LONG_NAME, "-C1", "--metadata-maxtime=0")
    with closing(server.connect()) as slow:
        slow.request("GET", f"/metadata?key=glob&value={quote(SLOW_GLOB)}")
        for _ in range(20):
            server.fetch(f"/buildid/{program.build_id}/executable")
        answered, _, _ = select.select([slow.sock], [], [], 0)
        server.kill()
    assert not answered


def test_upstream_results_are_merged(serve, server, program, package, tmp_path):
    own = make_tar(tmp_path / "own.tar", {"/usr/bin/own": program.path})
    front = serve(*PATIENT, own, env={"DEBUGINFOD_URLS": server.url})
    answer = search(front, "glob", "/usr/bin/*")
    assert (names(answer), answer["complete"]) == (["/usr/bin/hello", "/usr/bin/own"], True)
