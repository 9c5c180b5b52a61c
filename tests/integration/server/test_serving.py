"""What is indexed, and what each view and route gives for it."""

import io
import os
import pty
import re
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.modules import DEMO_SOURCES, build_id_of
from tests.support.indexer.packages import make_deb, make_tar
from tests.support.programs import RELINFOD, run

OLD_CLIENT = {"User-Agent": "elfutils/0.188,Linux/x86_64,debian/12"}
SIGNATURE = b"not really a signature~Module signature appended~\n"


def elf_of(body):
    return ELFFile(io.BytesIO(body))


@pytest.fixture(scope="module")
def server(serve_shared, module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    cpus = ["x86_64", "hexagon", "loongarch64"]
    make_deb(folder / "dbg.deb", {f"/usr/lib/debug/{cpu}.ko": module(cpu).full for cpu in cpus})
    signed = module().stripped.read_bytes() + SIGNATURE
    make_deb(folder / "image.deb", {"/lib/modules/6.12.0-demo/sensor.ko": signed})
    return serve_shared(folder)


@pytest.mark.parametrize("prefix", ["", "/portable", "/linked", "/original"])
def test_executable_is_the_shipped_signed_file_in_every_view(server, module, prefix):
    body = server.fetch(f"{prefix}/buildid/{module().build_id}/executable")
    assert body == module().stripped.read_bytes() + SIGNATURE


def test_original_is_the_packages_bytes(server, module):
    body = server.fetch(f"/original/buildid/{module().build_id.upper()}/debuginfo")
    assert body == module().full.read_bytes()


@pytest.mark.parametrize(
    "cpu, agent, elf_type, varies",
    [
        ("hexagon", "elfutils/0.191,Linux", "ET_EXEC", True),
        ("hexagon", "elfutils/0.192,Linux", "ET_REL", True),
        ("hexagon", "curl/7.88.1", "ET_REL", True),
        ("loongarch64", "elfutils/0.188,Linux", "ET_EXEC", True),
        ("loongarch64", "elfutils/0.189,Linux", "ET_REL", True),
        ("x86_64", "elfutils/0.178,Linux", "ET_REL", False),
    ],
)
def test_the_default_view_depends_on_the_client(server, module, cpu, agent, elf_type, varies):
    response = server.get(f"/buildid/{module(cpu).build_id}/debuginfo", {"User-Agent": agent})
    assert elf_of(response.body)["e_type"] == elf_type
    assert ("User-Agent" in response.headers["Vary"]) == varies


def test_a_prefix_overrides_the_default(server, module):
    body = server.fetch(f"/portable/buildid/{module('hexagon').build_id}/debuginfo", OLD_CLIENT)
    assert elf_of(body)["e_type"] == "ET_REL"


def test_linked_view_takes_a_base_or_sections(server, module):
    def symbol(query, name):
        elf = elf_of(server.fetch(f"/linked/buildid/{module().build_id}/debuginfo?{query}"))
        return elf.get_section_by_name(".symtab").get_symbol_by_name(name)[0]["st_value"]

    assert symbol("base=0xffffffffc0000000", "sensor_init") == 0xFFFFFFFFC0000000 + symbol(
        "", "sensor_init"
    )
    assert symbol("section=.text:0x1000&section=.init.text:0x70000", "sensor_init") == 0x70000


@pytest.mark.parametrize(
    "query, reason",
    [
        ("base=high", "'high' is not"),
        ("base=0x1000&section=.text:0", "either"),
        ("section=.text", "NAME:ADDRESS"),
        ("section=.nope:0x10", "no section .nope"),
        ("base=0xffffffffffffffff", "does not fit"),
        ("bias=1", "unknown parameter"),
    ],
)
def test_a_bad_layout_is_400(server, module, query, reason):
    response = server.get(f"/linked/buildid/{module().build_id}/debuginfo?{query}")
    assert response.status == 400 and reason in response.text


@pytest.mark.parametrize("build_id", ["xyz", "abc", "0x12", "12%00", "ab" * 65])
def test_a_malformed_build_id_is_400(server, build_id):
    assert server.get(f"/buildid/{build_id}/debuginfo").status == 400


def test_an_unknown_build_id_or_route_is_404(server):
    assert server.get(f"/buildid/{'ab' * 20}/debuginfo").status == 404
    response = server.get("/api/v1/nothing")
    assert response.status == response.json()["status"] == 404
    assert response.headers["Content-Type"] == "application/problem+json"


def test_the_wrong_method_is_405(server):
    response = server.request("POST", "/api/v1/status", b"{}")
    assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")


def test_a_connection_stays_open_after_a_miss(server):
    connection = server.connect()
    for path in ["/buildid/00/debuginfo", "/nothing", "/healthz"]:
        connection.request("GET", path)
        response = connection.getresponse()
        response.read()
        assert not response.will_close
    connection.close()


def test_user_space_files_are_served_byte_for_byte(serve, tmp_path):
    library = tmp_path / "in/libsensor.so"
    library.parent.mkdir()
    run("gcc", "-g", "-shared", "-fPIC", "-Wl,--build-id", *DEMO_SOURCES, "-o", library)
    server = serve(library.parent)
    for path in ["/buildid/%s/debuginfo", "/linked/buildid/%s/debuginfo", "/buildid/%s/executable"]:
        assert server.fetch(path % build_id_of(library)) == library.read_bytes()


@pytest.mark.parametrize(
    "flags, found",
    [([], {"loose", "deb", "tar"}), (["-F"], {"loose"}), (["-U"], {"deb"}), (["-R"], set())],
)
def test_flags_choose_the_kinds_to_scan(serve, module, tmp_path, flags, found):
    modules = {"loose": module(), "deb": module("hexagon"), "tar": module("loongarch64")}
    (tmp_path / "a.ko").write_bytes(modules["loose"].full.read_bytes())
    make_deb(tmp_path / "b.deb", {"/b.ko": modules["deb"].full})
    make_tar(tmp_path / "c.tar.gz", {"/c.ko": modules["tar"].full})
    server = serve(*flags, tmp_path)
    for kind, each in modules.items():
        status = server.get(f"/buildid/{each.build_id}/debuginfo").status
        assert status == (200 if kind in found else 404), kind


def test_a_restart_serves_at_once_and_rescans_nothing(serve, module, tmp_path):
    package = make_deb(tmp_path / "a.deb", {"/a.ko": module().full})
    path = f"/buildid/{module().build_id}/debuginfo"
    first = serve(package)
    body = first.fetch(path)
    first.stop()

    second = serve(package, state=first.state, wait=False)
    assert second.fetch(path) == body
    second.wait_for_scans(1)
    assert "0 read (0 B), 1 unchanged" in second.log
    assert second.metrics()["relinfod_extractions_total"] == 0


def test_an_unreadable_file_is_logged_once_and_skipped(serve, module, tmp_path):
    cut = module("hexagon").full.read_bytes()[:2000]
    (tmp_path / "cut.ko").write_bytes(cut)
    (tmp_path / "junk.deb").write_bytes(b"!<arch>\n" + b"junk" * 100)
    make_deb(tmp_path / "mixed.deb", {"/bad.ko": cut, "/good.ko": module().full})
    server = serve(tmp_path)
    server.rescan()
    warnings = sorted(re.findall(r"^warning: .*/(\w+\.\w+: .*)", server.log, re.MULTILINE))
    assert [line[:17] for line in warnings] == [
        "bad.ko: truncated", "cut.ko: truncated", "junk.deb: malform",
    ]
    assert server.api("/status")["counts"]["problems"] == 3
    assert server.get(f"/buildid/{module().build_id}/debuginfo").status == 200


def test_a_scan_shows_progress_on_a_terminal_only(serve, module, tmp_path):
    package = make_deb(tmp_path / "a.deb", {"/a.ko": module().full})
    assert "scanning:" not in serve(package).log

    ours, theirs = pty.openpty()
    flags = ["-d", ":memory:", "-p0", "--listen-address=127.0.0.1"]
    with subprocess.Popen([RELINFOD, *flags, package], stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        try:
            while b"problems: 0" not in shown:
                shown += os.read(ours, 1000)
        finally:
            process.terminate()
    os.close(ours)
    assert re.search(rb"scanning: \d+% of .*\r\x1b\[Kscan done .* 1 read .*ELF files: 1", shown)


def test_cors_is_off_unless_asked_for(serve, server):
    assert "Access-Control-Allow-Origin" not in server.get("/metrics").headers
    assert server.request("OPTIONS", "/metrics").status == 405

    open_server = serve("--cors")
    preflight = open_server.request("OPTIONS", "/buildid/00/debuginfo")
    assert preflight.status == 200 and "GET" in preflight.headers["Access-Control-Allow-Methods"]
    assert open_server.get("/buildid/00/debuginfo").headers["Access-Control-Allow-Origin"] == "*"
