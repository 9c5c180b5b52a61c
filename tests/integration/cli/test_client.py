"""relinfo answers alike from local files, from a server, and from both."""

import json
import re
from types import SimpleNamespace

import pytest

from tests.support.elf.kernels import Workshop
from tests.support.elf.modules import build_id_of
from tests.support.inspector.btf import Build, Group
from tests.support.inspector.stacks import build_program
from tests.support.inspector.symbolizer import KERNEL_START, build_driver, marked, places
from tests.support.programs import relinfo, run
from tests.support.server.openapi import check_answer
from tests.support.service.upstream import Upstream, head, raw

CALL = [("reset_device", *marked("plain call"))]


@pytest.fixture(scope="module")
def site(tmp_path_factory, serve_shared, kernel, module):
    workshop = Workshop(tmp_path_factory.mktemp("workshop"))
    program = build_program(tmp_path_factory.mktemp("program"), "x86_64", "all", (), ("gcc",))
    folder = tmp_path_factory.mktemp("btf")
    request = folder / "request.json"
    deepest = max(program.samples, key=lambda sample: len(sample.chain))
    request.write_text(json.dumps(deepest.request(program.placement)))
    files = {
        "VMLINUX": kernel.vmlinux,
        "DRIVER": kernel.driver,
        "OLD": workshop.driver("5.1", "pump", 1).full,
        "NEW": workshop.driver("5.2", "pump", 2).full,
        "SENSOR": module().full,
        "ARM": module("aarch64").full,
        "CHAIN": program.path,
        "BTF": Build(folder, "x86_64").link(folder / "btf", [Group("set", "s", ["func key_put"])]),
    }
    rebuilt = [workshop.vmlinux("5.3", build) for build in (1, 2)]
    server = serve_shared("-v", kernel.served(*files.values(), *(each.full for each in rebuilt)))
    names = {key: build_id_of(path) for key, path in files.items()}
    names.update(VMLINUX=kernel.release, DRIVER=f"{kernel.release}/my-driver.ko", OLD="5.1/pump")
    return SimpleNamespace(
        server=server, files=files, names=names, request=request, log=kernel.log,
        rebuilt=rebuilt, workshop=workshop,
    )


def ask(site, line, *flags, remote, url=None):
    """A word in capitals is a file, and one in brackets is given only if there is no server."""
    words = [word.strip("[]") for word in line.split() if not (remote and word[0] == "[")]
    files = {**(site.names if remote else site.files), "REQUEST": site.request}
    server = ["--server", url or site.server.url] if remote else []
    result = relinfo(*(files.get(word, word) for word in words), *server, *flags,
                     input=site.log, check=False)
    return result.returncode, result.stdout, result.stderr


ANSWERED = [
    "dwarf SENSOR",
    "dwarf DRIVER units",
    "dwarf SENSOR types --kind struct",
    "dwarf SENSOR functions --limit 2",
    "dwarf VMLINUX variables",
    "type SENSOR struct sensor",
    "type SENSOR history --hex --cache-line-size 16",
    "type SENSOR unsigned int",
    "type OLD driver_state --format c",
    "diff OLD NEW",
    "diff OLD NEW struct driver_state",
    f"symbolize VMLINUX {KERNEL_START + 6:x} 0x10 -r",
    "symbolize DRIVER --section .text:0x1000 0x1006",
    "oops [VMLINUX] [DRIVER]",
    "oops VMLINUX [DRIVER]",
    "sframe CHAIN",
    "sframe CHAIN --rows --sort size",
    "sframe CHAIN --uncovered",
    "btf-ids BTF",
    "unwind REQUEST [CHAIN]",
    "unwind REQUEST CHAIN --max-frames 2",
]
REFUSED = {
    "type SENSOR struct sensr": (1, "near it: struct sensor"),
    "type SENSOR a/b?c#d%41&e+f": (1, "a/b?c#d%41&e+f"),
    "dwarf SENSOR types --limit 0": (2, "limit"),
    "sframe SENSOR": (1, "no .sframe section"),
    "symbolize SENSOR xyz": (2, "not a hexadecimal address"),
}


@pytest.mark.parametrize("line", ANSWERED)
def test_a_server_answers_as_local_files_do(site, line):
    for flags in ([], ["--json"]):
        local = ask(site, line, *flags, remote=False)
        assert local[0] == 0 and local[1], local
        assert ask(site, line, *flags, remote=True) == local


def test_each_command_that_takes_files_or_a_server_is_compared():
    commands = re.findall(r"^  ([a-z-]+) ", relinfo("--help").stdout, re.MULTILINE)
    helps = {name: relinfo(name, "--help").stdout for name in commands}
    both = {name for name, text in helps.items() if "--server" in text and "--with FILE" in text}
    # These write no text or need a dump, and are compared beside their other tests.
    assert both - {"btf", "isf", "vmcore"} == {line.split()[0] for line in ANSWERED}


@pytest.mark.parametrize("line", REFUSED)
def test_a_server_refuses_as_local_files_do(site, line):
    status, output, message = local = ask(site, line, remote=False)
    assert (status, output) == (REFUSED[line][0], "") and REFUSED[line][1] in message
    assert ask(site, line, remote=True) == local


def test_the_pages_are_the_same(site):
    line = "dwarf SENSOR types --limit 2"
    cursor = re.search(r"--cursor (\S+)", ask(site, line, remote=True)[1])[1]
    second = ask(site, line, "--cursor", cursor, remote=True)
    assert second == ask(site, line, "--cursor", cursor, remote=False)
    assert second[0] == 0 and second != ask(site, line, remote=True)


def test_info_differs_only_in_where_the_file_is(site):
    local, remote = (json.loads(ask(site, "info DRIVER", remote=each)[1]) for each in (False, True))
    for summary in (local, remote):
        del summary["debuginfo"]["path"], summary["executable"]["path"]
    assert remote == {**local, "kernel": build_id_of(site.files["VMLINUX"])}


def test_names_that_fit_several_files_or_none(site):
    first, second = (each.build_id for each in site.rebuilt)
    status, _, message = ask(site, "dwarf 5.3", remote=True)
    assert status == 1 and first in message and second in message
    assert "--arch" in ask(site, "dwarf 6.12.0-demo/sensor", remote=True)[2]
    assert site.names["ARM"] in ask(site, "dwarf 6.12.0-demo/sensor --arch arm64", remote=True)[1]
    assert "no vmlinux of release 4.4 is known" in ask(site, "dwarf 4.4", remote=True)[2]
    assert "no module pimp of release 5.1" in ask(site, "dwarf 5.1/pimp", remote=True)[2]
    assert "absent.ko: cannot open" in ask(site, "dwarf absent.ko", remote=True)[2]
    by_kernel = f"dwarf {build_id_of(site.files['VMLINUX'])}/my_driver"
    assert ask(site, by_kernel, remote=True) == ask(site, "dwarf DRIVER", remote=False)


def test_lists_and_search(site):
    for line, route in [
        ("kernels 5.3", "/kernels?release=5.3"),
        ("files pum --kind module --release 5.1", "/files?q=pum&kind=module&release=5.1"),
        ("search struct history --arch arm64", "/search?q=struct%20history&arch=arm64"),
    ]:
        assert json.loads(ask(site, line, "--json", remote=True)[1]) == site.server.api(route)
    rows = [row.split() for row in ask(site, "kernels 5.3", remote=True)[1].splitlines()]
    assert sorted(rows) == sorted(
        ["5.3", "x86_64", each.build_id, "0", "modules", "ready"] for each in site.rebuilt
    )
    assert ask(site, "files pump --release 5.2", remote=True)[1].split() == [
        site.names["NEW"], "module", "x86_64", "5.2/pump"]
    # As pahole has them: 8, and 28:1.
    for member, place in {"peers": "8", "gain": "bit 225"}.items():
        found = ask(site, f"search {member} --kind member --arch arm64", remote=True)[1]
        assert found == f"member     sensor.{member} at {place}  in 6.12.0-demo/sensor (aarch64)\n"
    assert "more with --cursor" in ask(site, "kernels --limit 1", remote=True)[1]


def test_debuginfod_urls_stands_in_for_what_is_not_given(site, kernel):
    urls = {"DEBUGINFOD_URLS": f" ima:ignore {site.server.url}/linked/ {site.server.url}/other"}
    whole = relinfo("oops", kernel.vmlinux, kernel.driver, input=site.log).stdout
    assert relinfo("oops", input=site.log, env=urls).stdout == whole
    assert relinfo("oops", kernel.driver, kernel.release, input=site.log, env=urls).stdout == whole
    assert " slots[1];" in relinfo("type", "5.1/pump", "driver_state", env=urls).stdout
    for arguments in (["oops"], ["kernels"], ["unwind", site.request]):
        result = relinfo(*arguments, input="", check=False)
        assert result.returncode == 2 and "--server or DEBUGINFOD_URLS" in result.stderr


def test_debuginfod_urls_is_not_asked_about_local_files(kernel):
    with Upstream() as other:
        urls = {"DEBUGINFOD_URLS": other.url}
        options = {"input": kernel.log, "env": urls}
        assert "--server URL" in relinfo("oops", kernel.driver, **options).stderr
        assert not relinfo("oops", kernel.vmlinux, **options).stderr
        assert not relinfo("oops", "--server=", kernel.driver, **options).stderr
        assert relinfo("oops", "--kernel", kernel.vmlinux_id, kernel.driver, check=False,
                       **options).returncode == 1
        relinfo("dwarf", kernel.driver, env=urls)
        assert "cannot open" in relinfo("dwarf", "vmlinx", env=urls, check=False).stderr
        assert not other.requests


@pytest.fixture(scope="module")
def distribution(serve_shared, kernel):
    """A server with vmlinux alone."""
    return serve_shared("-v", kernel.served(kernel.vmlinux))


def test_a_local_module_and_a_served_kernel_give_one_answer(distribution, kernel):
    def decode(*files):
        return relinfo("oops", "--json", *files, input=kernel.log).stdout

    joined = json.loads(decode("--server", distribution.url, kernel.driver))
    check_answer("post", "/oops", joined)
    assert joined == json.loads(decode(kernel.vmlinux, kernel.driver))
    assert [result["module"] for result in joined["results"]] == [
        "my-driver", "vmlinux", "vmlinux", "my-driver"]
    assert places(joined["results"][1]) == CALL and len(joined["reports"]) == 2
    assert joined == json.loads(decode("--server", distribution.url, kernel.driver, kernel.release))
    assert "/api/v1/oops" in distribution.log and "/debuginfo" not in distribution.log


def test_a_request_for_addresses_is_shared_too(distribution, kernel):
    modules = [{"build_id": kernel.vmlinux_id}, {"build_id": kernel.driver_id, "base": "0x1000"}]
    request = json.dumps({"modules": modules, "addresses": ["0x1006", hex(KERNEL_START + 6)]})
    command = ["symbolize", "--request", "-", kernel.driver]
    joined = relinfo(*command, "--server", distribution.url, input=request).stdout
    assert joined == relinfo(*command, kernel.vmlinux, input=request).stdout
    assert "error" not in joined


def test_a_local_module_comes_first_unless_it_is_stripped(site, kernel, tmp_path):
    def module_of(*files):
        arguments = ["oops", "--json", "--server", site.server.url, *files]
        result = json.loads(relinfo(*arguments, input=site.log).stdout)["results"][-1]
        assert places(result) == CALL
        return result["build_id"]

    rebuilt = build_driver(tmp_path, f'-DRELEASE="{kernel.release}"', "-gdwarf-4")
    assert module_of(rebuilt) == build_id_of(rebuilt) != kernel.driver_id
    run("llvm-strip-19", "--strip-debug", kernel.driver, "-o", rebuilt)
    assert module_of(rebuilt) == kernel.driver_id


def test_a_servers_doubt_of_the_same_file_is_kept(kernel):
    def decode(*arguments):
        return json.loads(relinfo("oops", "--json", *arguments, input=kernel.log).stdout)

    served = decode(kernel.vmlinux, kernel.driver)
    served["results"][0]["warning"] = "the log is of another build"
    body = json.dumps(served).encode()
    with Upstream() as mock:
        mock.answers = EveryPath(answer=raw(
            head(200, Content_Type="application/json", Content_Length=len(body)), body))
        assert decode("--server", mock.url, kernel.driver) == served


def test_a_stripped_file_stands_for_its_build_id(site, module):
    before = site.server.log.count("/debuginfo")
    stripped = ask(site, f"type {module().stripped} history", remote=True)
    assert stripped == ask(site, "type SENSOR history", remote=False)
    assert site.server.log.count("/debuginfo") == before


def test_a_stripped_file_alone_fails_with_the_way_to_ask_a_server(site, module):
    def complaint(file, **environment):
        return relinfo("type", file, "absent", env=environment, check=False).stderr

    url = site.server.url
    assert "add --server URL" in complaint(module().stripped, DEBUGINFOD_URLS=url)
    assert "--server" not in complaint(module().full, DEBUGINFOD_URLS=url)
    assert "--server" not in complaint(module().stripped)


def test_a_local_file_is_compared_with_a_served_one(site):
    mine = site.workshop.driver("5.4", "pump", 3).full
    line = f"diff OLD {mine} driver_state"
    assert "[3]" in ask(site, line, remote=True)[1]
    assert ask(site, line, remote=True) == ask(site, line, remote=False)


def spoiled(value, leaf):
    """With `leaf` in place of every string and number."""
    if isinstance(value, dict):
        return {key: spoiled(each, leaf) for key, each in value.items()}
    if isinstance(value, list):
        return [spoiled(each, leaf) for each in value]
    return leaf


class EveryPath(dict):
    def get(self, path, default):
        return self["answer"]


def test_no_answer_reaches_a_terminal_unescaped_or_crashes_a_printer(site):
    names = {key: build_id_of(path) for key, path in site.files.items()}
    by_id = SimpleNamespace(**{**vars(site), "names": names})
    lines = [line for line in ANSWERED if "--format" not in line]
    with Upstream() as mock:
        mock.answers = EveryPath()
        for line in [*lines, "kernels", "files", "search history"]:
            true = json.loads(ask(site, line, "--json", remote=True)[1])
            for leaf, flags in [("\x1b]0;\x07\x9b", []), ("\x9b\x7f", ["--json"]), (None, [])]:
                body = json.dumps(spoiled(true, leaf), ensure_ascii=False).encode()
                mock.answers["answer"] = raw(
                    head(200, Content_Type="application/json", Content_Length=len(body)), body)
                status, output, _ = ask(by_id, line, *flags, remote=True, url=mock.url)
                assert status == 0 and not re.search("[\0-\b\v-\x1f\x7f-\x9f]", output), line
