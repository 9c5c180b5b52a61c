"""Debian's debuginfod and relinfod on the same packages; then real clients against relinfod."""

import re
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.userspace import FIXTURES, build_program
from tests.support.indexer.packages import make_deb, make_rpm, make_tar
from tests.support.programs import run
from tests.support.server.clients import gdb, pahole, run_client
from tests.support.server.reference import ask_reference

FLAGS = ["-F", "-R", "-U", "-Z", ".tar.gz"]
BUILDS = {
    "in-deb": ["-gz"],
    "in-rpm": ["-gdwarf-4"],
    "in-tar": ["-shared", "-fPIC"],
    "loose": ["-no-pie"],
}
SOURCE = (FIXTURES / "greeter.c").read_text().splitlines()
GREET_LINE = SOURCE.index("int greet(const struct greeting *greeting)") + 1


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("programs")
    return {name: build_program(folder, name, flags) for name, flags in BUILDS.items()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, programs):
    folder = tmp_path_factory.mktemp("packages")
    deb, rpm, tar, loose = programs.values()
    make_deb(folder / "a_1_all.deb", {"/usr/bin/a": deb.stripped})
    make_deb(folder / "a-dbgsym_1_all.deb", {deb.debug_name: deb.debug})
    make_rpm(folder / "b-1.rpm", {"/usr/bin/b": rpm.stripped})
    make_rpm(folder / "b-debuginfo-1.rpm", {rpm.debug_name: rpm.debug}, "xz")
    make_rpm(folder / "b-debugsource-1.rpm", rpm.sources, "gzip")
    make_tar(folder / "c.tar.gz", {"/lib/c.so": tar.full, **tar.sources})
    for file in (loose.stripped, loose.debug):
        (folder / file.name).write_bytes(file.read_bytes())
    return folder


@pytest.fixture(scope="module")
def server(serve_shared, folder):
    return serve_shared(*FLAGS, folder)


def questions_about(program):
    with program.full.open("rb") as file:
        sections = [section.name for section in ELFFile(file).iter_sections() if section.name]
    spellings = ["greeter.c", "greeter.h", "./greeter.c", "x/../greeter.c", "/greeter%2Ec"]
    yield from map(program.url, ("debuginfo", "executable"))
    yield from (program.url(f"section/{name}") for name in sections)
    yield from (program.url(f"source{program.source_dir}/{name}") for name in spellings)


@pytest.fixture(scope="module")
def reference(folder, programs):
    paths = [path for program in programs.values() for path in questions_about(program)]
    return ask_reference([*FLAGS, folder], [*paths, "/metrics"])


@pytest.mark.parametrize(
    "kind, least", [("debuginfo", 4), ("executable", 4), ("section", 100), ("source", 8)]
)
def test_each_answer_of_the_reference_is_ours_too(server, reference, kind, least):
    answers = {
        path: answer for path, answer in reference.items()
        if path.split("/")[3:4] == [kind] and answer.status == 200
    }
    assert len(answers) >= least
    for path, theirs in answers.items():
        ours = server.get(path)
        assert (ours.status, ours.body) == (200, theirs.body), path
        assert ours.headers["X-DEBUGINFOD-SIZE"] == str(len(theirs.body))


@pytest.mark.parametrize("name", BUILDS)
@pytest.mark.parametrize("role", ["debuginfo", "executable"])
def test_the_headers_are_the_references(server, reference, programs, name, role):
    path = programs[name].url(role)
    ours, theirs = server.get(path).headers, reference[path].headers
    for header in ("Content-Type", "Last-Modified", "Cache-Control", "X-DEBUGINFOD-ARCHIVE"):
        assert ours[header] == theirs[header], header
    # Debian 12's reference may give only the end of a file's name.
    assert ours["X-DEBUGINFOD-FILE"].endswith(theirs["X-DEBUGINFOD-FILE"])


def series_of(response, names):
    pairs = (line.rsplit(" ", 1) for line in response.text.splitlines())
    return {series: float(value) for series, value in pairs if re.match(names, series)}


def test_a_scan_is_counted_as_the_reference_counts_it(server, reference):
    # With -F, the reference also scans each package as a loose file, and counts that.
    names = "ready|scanned_(files|bytes)_total.*archive|found_(debuginfo|executable)_total"
    theirs = series_of(reference["/metrics"], names)
    assert len(theirs) == 15
    ours = server.metrics()
    assert {series: ours.get(series) for series in theirs} == theirs


def test_the_references_series_exist_from_the_start(serve, reference):
    names = (
        r"thread_(work_total|count)|thread_work_pending.*scan|thread_busy.*(scan|groom|traverse)"
        r'|groomed_total|filesys_free_ratio|http_requests_total|http_responses_total.*"(file|error)'
        r'|http_responses_(duration|transfer).*code="200"|scanned_|found_(debuginfo|executable)'
    )
    fresh = serve(*FLAGS, wait=False).metrics()
    assert set(series_of(reference["/metrics"], names)) - set(fresh) == set()
    assert any(series.startswith("error_count{") for series in fresh)


def test_requests_are_counted(server, programs):
    before = server.metrics()
    size = len(server.fetch(programs["in-rpm"].url()))
    server.get("/buildid/00aa/debuginfo")
    change = {name: value - before.get(name, 0) for name, value in server.metrics().items()}
    assert change['http_requests_total{type="debuginfo"}'] == 2
    assert change['http_responses_total{result=".rpm archive"}'] == 1
    assert change['http_responses_total{result="error"}'] == 1
    assert change['http_responses_transfer_bytes_sum{code="200",type="debuginfo"}'] == size


@pytest.mark.parametrize(
    "client, question, expected",
    [
        ("debuginfod-find", "debuginfo ID", lambda program: program.debug),
        ("debuginfod-find", "executable ID", lambda program: program.stripped),
        ("debuginfod-find", "source ID SOURCE", lambda program: FIXTURES / "greeter.c"),
        ("llvm-debuginfod-find-19", "--debuginfo ID", lambda program: program.debug),
        ("llvm-debuginfod-find-19", "--executable ID", lambda program: program.stripped),
        ("llvm-debuginfod-find-19", "--source SOURCE ID", lambda program: FIXTURES / "greeter.c"),
    ],
)
def test_the_find_programs(server, programs, tmp_path, client, question, expected):
    program = programs["in-rpm"]
    words = {"ID": program.build_id, "SOURCE": f"{program.source_dir}/greeter.c"}
    env = {"DEBUGINFOD_URLS": server.url, "DEBUGINFOD_CACHE_PATH": str(tmp_path)}
    found = run(client, *(words.get(word, word) for word in question.split()), env=env).stdout
    assert Path(found.strip()).read_bytes() == expected(program).read_bytes()


@pytest.fixture
def stripped(programs, tmp_path):
    """Away from its debug file, which clients would otherwise find beside it."""
    (tmp_path / "b").write_bytes(programs["in-rpm"].stripped.read_bytes())
    return tmp_path / "b"


def test_gdb_lists_a_served_source(server, stripped):
    wanted = f"{GREET_LINE + 3}\t{SOURCE[GREET_LINE + 2]}"
    assert wanted not in gdb("list greet", file=stripped, check=False).stdout
    assert wanted in gdb("list greet", file=stripped, url=server.url).stdout


def test_eu_addr2line(server, programs, stripped):
    address = re.search(r"(\w+) T greet\n", run("nm", programs["in-rpm"].full).stdout)[1]
    command = ["eu-addr2line", "-f", "-e", stripped, f"0x{address}"]
    assert "greeter.c" not in run_client("", *command, check=False).stdout
    function, place = run_client(server.url, *command).stdout.split()
    assert function == "greet" and f"greeter.c:{GREET_LINE + 1}" in place


def test_pahole(server, stripped):
    assert re.search(r"text; +/\* +8 +8 \*/", pahole(server.url, stripped, "greeting"))
