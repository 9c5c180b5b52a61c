"""A server answers from address indexes alone, with the bytes that the real files would give."""

import json
from types import SimpleNamespace

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.inspector.symbolizer import (
    KERNEL_START, build_driver, build_kernel, code_addresses, compare_index, functions_named,
    return_offset,
)
from tests.support.programs import run

RELEASE = "6.12.0-demo"
MODULE_START = 0xFFFFFFFFC0000000


@pytest.fixture(scope="module")
def site(tmp_path_factory, serve_shared):
    """`indexed` has restarted with nothing of the files in its store but their indexes."""
    top = tmp_path_factory.mktemp("indexed")
    kernel, module = build_kernel(top / "kernel"), build_driver(top / "module")
    package = make_deb(top / "demo.deb", {
        "/usr/lib/debug/boot/vmlinux": kernel, "/usr/lib/debug/my-driver.ko": module,
    })
    first = serve_shared("-U", package)
    first.stop()
    entries = list(first.store.rglob("*.zst"))
    assert entries
    for entry in entries:
        entry.unlink()
    return SimpleNamespace(
        kernel=kernel, module=module, indexed=serve_shared("-U", package, state=first.state),
        plain=serve_shared("-U", package, "--disable-indexes"),
    )


def ask_both_ways(site, path, body):
    request = "POST", "/api/v1" + path, body.encode()
    indexed, plain = site.indexed.request(*request), site.plain.request(*request)
    assert (indexed.status, indexed.body) == (200, plain.body)
    assert not site.indexed.metrics().get("relinfod_extractions_total")
    assert not list(site.indexed.store.rglob("*.zst"))
    return indexed.json()["results"]


def test_every_address(site):
    modules = [{"build_id": build_id_of(site.kernel)},
               {"build_id": build_id_of(site.module), "base": hex(MODULE_START)}]
    addresses = [*code_addresses(site.kernel), KERNEL_START - 1,
                 *range(MODULE_START, MODULE_START + 0x400)]
    request = {"modules": modules, "addresses": list(map(hex, addresses))}
    results = ask_both_ways(site, "/symbolize", json.dumps(request))
    inlined = {result["build_id"] for result in results if len(result.get("frames", [])) > 2}
    assert len(inlined) == 2 and any("error" in result for result in results)


def oops_in(path, version="#1", change=0):
    """In reset_device, with the code that follows its call."""
    [(start, size)] = functions_named(path, "reset_device")
    offset = return_offset(path, "reset_device")
    with open(path, "rb") as file:
        text = ELFFile(file).get_section_by_name(".text")
        code = text.data()[start - text["sh_addr"]:][:size]
    words = [f"{byte ^ change:02x}" for byte in code]
    words[offset] = f"<{words[offset]}>"
    return "\n".join([
        "BUG: kernel NULL pointer dereference, address: 0000000000000000",
        f"CPU: 0 PID: 7 Comm: sh Not tainted {RELEASE} {version}",
        f"RIP: 0010:reset_device+{offset:#x}/{(size + 15) & ~15:#x}"
        + " [my_driver]" * (path.suffix == ".ko"),
        "Code: " + " ".join(words),
    ])


@pytest.mark.parametrize("name, differences, doubt", [
    ("kernel", {}, None), ("kernel", {"change": 1}, "Code:"), ("kernel", {"version": "#2"}, "#2"),
    ("module", {}, None), ("module", {"change": 1}, "Code:"),
])
def test_an_oops_is_checked_against_the_code_and_the_banner(site, name, differences, doubt):
    log = oops_in(getattr(site, name), **differences)
    [result] = ask_both_ways(site, "/oops", log)
    assert result["frames"][-1]["function"] == "reset_device"
    assert doubt in result["warning"] if doubt else "warning" not in result
    ask_both_ways(site, f"/oops?kernel={build_id_of(site.kernel)}", log)


def test_a_file_whose_symbols_are_in_its_executable_has_none(site, tmp_path):
    run("objcopy", "--only-keep-debug", site.kernel, tmp_path / "debug")
    assert compare_index(tmp_path / "debug") == "same"
    run("objcopy", "--strip-all", "--keep-section=.debug_*", tmp_path / "debug")
    assert compare_index(tmp_path / "debug", "--with", site.kernel) == "no index"


def test_the_code_of_very_many_sections_is_left_to_the_file(tmp_path):
    module = build_driver(tmp_path)
    source = "".join(f'.section .text.{n},"ax"\n.long {n}\n' for n in range(100))
    run("clang-19", "--target=x86_64-linux-gnu", "-c", "-xassembler", "-", "-o", tmp_path / "more",
        input=source)
    run("ld.lld-19", "-r", "--build-id", module, tmp_path / "more", "-o", tmp_path / "many.ko")
    assert compare_index(tmp_path / "many.ko") == "same"
