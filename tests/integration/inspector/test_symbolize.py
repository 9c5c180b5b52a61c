"""POST /symbolize and relinfo symbolize: placements, requests and errors."""

import json
from types import SimpleNamespace

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.symbolizer import (
    KERNEL_START, assert_agrees_with_llvm, build_driver, build_kernel, clang, code_addresses,
    compile_objects, functions_named, link, link_at, marked, places, return_offset, symbolize,
)
from tests.support.programs import relinfo, run

LOADED_AT = 0x7F1234500000
PRELINKED_AT = 0x3000000
UNKNOWN_ID = "ab" * 20


@pytest.fixture(scope="module")
def site(tmp_path_factory, serve_shared):
    top, work = tmp_path_factory.mktemp("served"), tmp_path_factory.mktemp("work")
    objects = compile_objects(work, "-fPIC")
    files = SimpleNamespace(
        library=link(top / "lib.so", objects, "-shared", f"--image-base={PRELINKED_AT:#x}"),
        program=link(top / "program", objects, "-e", "poll_device"),
        kernel=build_kernel(top / "kernel"),
        module=build_driver(top / "module"),
    )
    files.server = serve_shared("-F", top, "--max-addresses=5000")
    return files


def ask(site, modules, addresses, **more):
    request = {"modules": modules, "addresses": [hex(address) for address in addresses], **more}
    results = site.server.api("/symbolize", request)["results"]
    assert [result["address"] for result in results] == request["addresses"]
    return results


def check_placement(site, path, placement, bias, reference=None):
    addresses = code_addresses(reference or path)
    modules = [{"build_id": build_id_of(path), **placement}]
    results = ask(site, modules, [address + bias for address in addresses])
    assert_agrees_with_llvm(results, reference or path, addresses)
    assert {result["build_id"] for result in results} == {build_id_of(path)}


@pytest.mark.parametrize(
    "placement, bias",
    [
        ({}, 0),
        ({"base": hex(LOADED_AT)}, LOADED_AT - PRELINKED_AT),
        ({"bias": hex(LOADED_AT), "base": None}, LOADED_AT),
        ({"bias": "-0x1000"}, -0x1000),
        ({"bias": hex(2**64 - 0x1000)}, -0x1000),
    ],
)
def test_base_and_bias_differ_for_a_prelinked_library(site, placement, bias):
    check_placement(site, site.library, placement, bias)


def test_base_moves_a_kernel(site):
    check_placement(site, site.kernel, {"base": hex(KERNEL_START + 0x1E00000)}, 0x1E00000)


def test_base_does_not_move_a_fixed_executable(site):
    check_placement(site, site.program, {"base": hex(LOADED_AT)}, 0)


def test_base_counts_from_the_page_of_the_first_segment(tmp_path):
    script = tmp_path / "script"
    script.write_text("SECTIONS { . = 0x5230; .text : { *(.text) } }")
    path = link(tmp_path / "lib.so", compile_objects(tmp_path, "-fPIC"), "-shared", "-T", script)
    [(address, _)] = functions_named(path, "halt")
    [result] = symbolize(path, [LOADED_AT + address - 0x5000], f"--base={LOADED_AT:#x}")
    assert (result["symbol"], result["symbol_offset"]) == ("halt", 0)


def test_a_32_bit_bias_wraps_around(tmp_path):
    objects = compile_objects(tmp_path, "-fPIC", compiler=clang("i386"))
    path = link(tmp_path / "lib.so", objects, "-shared", "--image-base=0x40000000")
    [(address, _)] = functions_named(path, "halt")
    [result] = symbolize(path, [address - 0x10000000], "--bias=0xf0000000")
    assert (result["symbol"], result["file_address"]) == ("halt", hex(address))


def test_sections_place_init_text_far_from_text(site, tmp_path):
    sections = {".init.text": 0xFFFFFFFFC0005000, ".text": 0xFFFFFFFFC0A41000}
    linked = link_at(tmp_path / "linked", [site.module], sections)
    as_in_sysfs = {name: f"{address:#018x}\n" for name, address in sections.items()}
    as_in_sysfs[".symtab"] = "0xffffffffc0006000\n"
    check_placement(site, site.module, {"sections": as_in_sysfs}, 0, linked)


@pytest.mark.parametrize("key", ["base", "bias", None])
def test_a_module_has_the_default_layout_of_gdb(site, key):
    output = run("gdb-multiarch", "-nx", "-batch", "-ex", "p/x &start_device", site.module).stdout
    own, start = int(output.split()[-1], 16), 0xFFFFFFFFC0000000 if key else 0
    placement = {"build_id": build_id_of(site.module), **({key: hex(start)} if key else {})}
    [result] = ask(site, [placement], [start + own])
    assert (result["symbol"], result["symbol_offset"]) == ("start_device", 0)
    assert (result["file_address"], result["section"]) == (hex(own), ".init.text")


def test_a_base_at_which_a_module_wraps_around_is_refused(site):
    modules = [{"build_id": build_id_of(site.module), "base": hex(2**64 - 16)}]
    body = json.dumps({"modules": modules, "addresses": ["0x10"]})
    response = site.server.request("POST", "/api/v1/symbolize", body)
    assert response.status == 400
    assert response.json()["detail"].startswith("modules[0].base: section .text does not fit")


def test_symbols_come_from_an_executable_that_arrives_later(site, serve, tmp_path):
    [(halt, _)] = functions_named(site.program, "halt")
    request = {"modules": [{"build_id": build_id_of(site.program)}], "addresses": [hex(halt)]}
    run("objcopy", "--only-keep-debug", site.program, tmp_path / "debug")
    run("llvm-objcopy-19", "--strip-all", "--keep-section=.debug_*", "-w", tmp_path / "debug")
    server = serve(tmp_path)
    [before] = server.api("/symbolize", request)["results"]
    run("objcopy", "--strip-debug", site.program, tmp_path / "program")
    server.rescan()
    [after] = server.api("/symbolize", request)["results"]
    assert (before.get("symbol"), after.get("symbol")) == (None, "halt")
    assert before["frames"] == after["frames"]


def test_one_batch_spans_files_and_failures(site):
    [(halt, _)] = functions_named(site.library, "halt")
    [(port, _)] = functions_named(site.kernel, "port")
    modules = [
        {"build_id": UNKNOWN_ID, "base": "0x7000"},
        {"build_id": build_id_of(site.library).upper()},
        {"build_id": build_id_of(site.kernel)},
        {"build_id": build_id_of(site.module), "sections": {".txet": "0xffffffffc0000000"}},
    ]
    addresses = [0x10, 0x7010, halt, KERNEL_START, port, 0xFFFFFFFFC0000010]
    nowhere, unknown, library, kernel, data, misspelt = ask(site, modules, addresses)
    assert (nowhere["build_id"], nowhere["error"]) == (None, "0x10 is in none of the modules")
    assert unknown["build_id"] == UNKNOWN_ID and UNKNOWN_ID in unknown["error"]
    assert (library["module"], library["symbol"]) == ("lib.so", "halt")
    assert (kernel["module"], kernel["symbol"]) == ("vmlinux", "poll_device")
    assert data["error"] == "vmlinux has no code at that address, in .bss"
    assert misspelt["error"] == "my-driver has no section .txet"


def test_of_overlapping_modules_the_later_start_wins(site):
    module = {"build_id": build_id_of(site.module)}
    modules = [{**module, "sections": {".init.text": "0x1010"}}, {**module, "base": "0x1000"}]
    for order in modules, modules[::-1]:
        results = ask(site, order, [0x100F, 0x1010, 0x1100])
        assert [result["section"] for result in results] == [".text", ".init.text", ".text"]


def test_a_return_address_resolves_to_its_call(site):
    [(start, _)] = functions_named(site.kernel, "reset_device")
    address = start + return_offset(site.kernel, "reset_device")
    modules = [{"build_id": build_id_of(site.kernel)}]
    [call], [pc] = (ask(site, modules, [address], return_addresses=on) for on in (True, False))
    assert places(call) == [("reset_device", *marked("plain call"))]
    assert places(pc) == [("reset_device", *marked("after the call"))]


def with_module(**fields):
    return {"modules": [{"build_id": "00"}, {"build_id": "00", **fields}], "addresses": []}


@pytest.mark.parametrize(
    "body, detail",
    [
        ("", "malformed JSON"),
        ('{"modules": [], "addresses": []} x', "malformed JSON at byte 33"),
        ("[]", "the request: expected an object"),
        ('{"modules": [], "modules": [], "addresses": []}', "modules: given twice"),
        ({"addresses": []}, "modules: expected an array"),
        ({"modules": []}, "addresses: expected an array"),
        ({"modules": [], "addresses": [], "adresses": []}, "adresses: unknown field"),
        ({"modules": [], "addresses": [], "return_addresses": 1}, "return_addresses: expected"),
        ({"modules": [], "addresses": ["0x1", 2]}, "addresses[1]: expected a string"),
        ({"modules": [], "addresses": ["0x1g"]}, "addresses[0]: '0x1g'"),
        ({"modules": [], "addresses": [""]}, "addresses[0]: ''"),
        ({"modules": [], "addresses": ["1 2"]}, "addresses[0]: '1 2'"),
        ({"modules": [], "addresses": [hex(2**64)]}, "addresses[0]: '0x1000"),
        ({"modules": ["00"], "addresses": []}, "modules[0]: expected an object"),
        (with_module(build_id=None), "modules[1].build_id: expected"),
        (with_module(build_id="xyz"), "modules[1].build_id: "),
        (with_module(base="0x1", bias="0x1"), "modules[1]: give either base or bias"),
        (with_module(bias="0", sections={".text": "0"}), "modules[1]: give either bias or"),
        (with_module(base="-0x1"), "modules[1].base: '-0x1'"),
        (with_module(bias=4096), "modules[1].bias: expected a string"),
        (with_module(offset="0x1"), "modules[1].offset: unknown field"),
        (with_module(sections={}), "modules[1].sections: expected an object"),
        (with_module(sections={".text": "z"}), 'modules[1].sections[".text"]: \'z\''),
        ('{"addresses": [], "modules": [{"build_id": "00", "sections": {"a": "1", "a": "2"}}]}',
         'modules[0].sections["a"]: given twice'),
    ],
)
def test_a_bad_request_names_its_field(site, body, detail):
    text = body if isinstance(body, str) else json.dumps(body)
    response = site.server.request("POST", "/api/v1/symbolize", text)
    assert response.status == 400
    assert response.json()["detail"].startswith(detail)


def test_too_many_addresses_name_the_flag(site):
    assert len(ask(site, [], [1] * 5000)) == 5000
    body = json.dumps({"modules": [], "addresses": ["0x1"] * 5001})
    response = site.server.request("POST", "/api/v1/symbolize", body)
    assert response.status == 413
    assert "--max-addresses" in response.json()["detail"]


def test_relinfo_takes_more_addresses_than_a_server_would(site):
    output = relinfo("symbolize", site.kernel, input="1\n" * 100_001).stdout
    assert output.count("none of the modules") == 100_001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_relinfo_answers_a_request_as_the_server_does(site, encoding):
    files = [site.kernel, site.library]
    request = json.dumps({
        "modules": [{"build_id": build_id_of(path)} for path in files],
        "addresses": [hex(functions_named(path, "halt")[0][0]) for path in files],
    }).encode(encoding)
    local = relinfo("symbolize", "--json", "--request=-", *files, input=request, text=False)
    answer = site.server.api("/symbolize", request)
    assert json.loads(local.stdout) == answer
    assert [result["symbol"] for result in answer["results"]] == ["halt", "halt"]


def test_relinfo_prints_frames_as_text(site):
    offset = return_offset(site.kernel, "poll_device")
    address = hex(functions_named(site.kernel, "poll_device")[0][0] + offset)
    lines = relinfo("symbolize", "-r", site.kernel, address, "0x10").stdout.splitlines()
    assert lines[0] == f"{address} poll_device+{offset:#x} [vmlinux]"
    assert lines[1].startswith("    read_port at {}:{}:".format(*marked("innermost call")))
    assert [line.endswith(" (inlined)") for line in lines[1:4]] == [True, True, False]
    assert lines[4:] == ["0x10", "    error: 0x10 is in none of the modules"]


def test_relinfo_reads_a_compressed_module(site, tmp_path):
    packed = tmp_path / "my-driver.ko.xz"
    packed.write_bytes(run("xz", "-c", site.module, text=False).stdout)
    assert symbolize(packed, [0])[0]["symbol"] == "poll_device"


@pytest.mark.parametrize(
    "words, message",
    [
        (["main"], "'main' is not a hexadecimal address"),
        (["--section=.text", "0"], "expected NAME:ADDRESS"),
        (["--section=.text:1", "--section=.text:2", "0"], "section .text is given twice"),
        (["--base=0", "--base=1", "0"], "--base is given twice"),
        (["-zr", "0"], "unknown flag -z"),
        (["--zero", "0"], "unknown flag --zero"),
        (["--base=0", "--bias=0", "0"], "either base or bias"),
        (["--base=0", "--request=-"], "--base does not go with --request"),
    ],
)
def test_relinfo_refuses_bad_usage(site, words, message):
    result = relinfo("symbolize", site.module, *words, check=False)
    assert result.returncode == 2
    assert message in result.stderr
