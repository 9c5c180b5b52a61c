"""The command line, which must take whatever elfutils' debuginfod takes, and its manual."""

import re

import pytest

from tests.support.elf.copies import Copies
from tests.support.programs import RELINFOD, TOP, run

MANUAL = TOP / "docs/relinfod.8"
# What elfutils has added between Debian 12's version and 0.196.
NEWER_FLAGS = {
    ("", "cors", False), ("", "listen-address", True), ("", "metadata-maxtime", True),
    ("", "scan-checkpoint", True), ("", "koji-sigcache", False), ("", "home-redirect", True),
    ("", "home-html", True), ("M", "max-depth", True),
}


def flags_in(text):
    """Each flag that starts a line: its letter, its name, and whether it needs a value."""
    found = re.findall(r"^ {2,7}(?:-(\S), )?--([a-z-]+)([= ][A-Z]+\b)?", text, re.MULTILINE)
    return {(letter, name, bool(value)) for letter, name, value in found}


@pytest.fixture(scope="module")
def our_flags():
    return flags_in(run(RELINFOD, "--help").stdout)


def test_every_flag_of_elfutils_is_ours_too(our_flags):
    theirs = flags_in(run("debuginfod", "--help").stdout)
    assert len(theirs) > 20
    assert (theirs | NEWER_FLAGS) - our_flags == {("?", "help", False)}
    assert run(RELINFOD, "-?").stdout == run(RELINFOD, "--help").stdout


def test_the_manual_has_the_flags_of_the_help(our_flags):
    tags = re.findall(r"^\.TP\n(.*)", MANUAL.read_text(), re.MULTILINE)
    plain = (re.sub(r"\\f[BIR]", "", tag).replace("\\-", "-") for tag in tags)
    assert flags_in("\n".join(f"  {tag}" for tag in plain)) == our_flags


def test_a_unit_file_for_elfutils_works(serve, module, tmp_path):
    copies = Copies(module(), 1)
    flags = (
        "-F -R -U -Z .tar.zst=zstdcat -t 3600 -g 86400 -c 0 -C=4 -L -r -G -vv -I . -X ^/none"
        " --fdcache-mbs=64 --fdcache-mintmp=0 --fdcache-prefetch=8 --scan-checkpoint=1"
        " --forwarded-ttl-limit=4 --metadata-maxtime=0 --disable-source-scan --cors"
    )
    server = serve(*flags.split(), copies.pack(tmp_path / "a.tar.zst").parent)
    copies.check(server, 0)
    assert server.api("/status")["store"]["limit"] == 64 << 20
    assert "no meaning" not in server.log


def test_a_flag_with_no_meaning_gives_one_warning(serve):
    server = serve("-D", "pragma synchronous=off", "--ddl=pragma threads=2", "--fdcache-fds=9")
    assert sorted(re.findall(r"(\S+) has no meaning", server.log)) == ["--ddl", "--fdcache-fds"]


@pytest.mark.parametrize(
    "flag, message",
    [("--nonsense", "--nonsense"), ("-y", "-y"), ("-p", "needs a value"), ("-p65536", "--port"),
     ("-I(", "regular expression"), ("--store-size=1X", "not a size"), ("-t-1", "--rescan-time")],
)
def test_a_bad_flag_is_named(flag, message):
    result = run(RELINFOD, "--version", flag, check=False)
    assert result.returncode == 2 and message in result.stderr


def test_an_index_in_memory_leaves_nothing_behind(serve, module, tmp_path):
    server = serve("-d", ":memory:", module().full, env={"TMPDIR": str(tmp_path)})
    server.fetch(f"/buildid/{module().build_id}/debuginfo")
    server.stop()
    assert not list(tmp_path.iterdir()) and not server.index.exists()


def test_a_passive_server_does_not_scan_its_paths(serve, module):
    server = serve("--passive", "-F", module().full, state=serve().state)
    assert server.get(f"/buildid/{module().build_id}/debuginfo").status == 404


def test_fdcache_mintmp_keeps_the_scan_from_filling_the_store(serve, module, tmp_path):
    copies = Copies(module(), 3)
    server = serve("--fdcache-mintmp=100", "--disable-search", copies.pack(tmp_path / "a.tar"))
    assert server.api("/status")["store"]["entries"] == 0
    copies.check(server, 0)


def test_fdcache_prefetch_bounds_the_neighbours(serve, module, tmp_path):
    copies = Copies(module(), 6)
    server = serve("--fdcache-prefetch=0", "--disable-search", copies.pack(tmp_path / "a.tar"))
    server.delete_store()
    for number in range(6):
        copies.check(server, number, "zstd")
    assert server.metrics()["relinfod_extractions_total"] == 6
