"""function+0x30/0x70 in place of an address, in POST /symbolize and relinfo symbolize."""

import json
from types import SimpleNamespace

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector.symbolizer import (
    build_driver, build_kernel, functions_named, marked, places, return_offset,
)
from tests.support.programs import relinfo

CALL = [("reset_device", *marked("plain call"))]
PC = [("reset_device", *marked("after the call"))]


@pytest.fixture(scope="module")
def site(tmp_path_factory, serve_shared):
    top = tmp_path_factory.mktemp("served")
    site = SimpleNamespace(kernel=build_kernel(top / "kernel"), module=build_driver(top / "module"))
    [(site.start, site.size)] = functions_named(site.module, "reset_device")
    site.offset = return_offset(site.module, "reset_device")
    site.at = f"reset_device+{site.offset:#x}"
    site.server = serve_shared("-F", top, "--max-addresses=20")
    return site


def symbolize(*arguments, **options):
    return json.loads(relinfo("symbolize", "--json", *arguments, **options).stdout)["results"]


def request(site, *addresses):
    modules = [{"build_id": build_id_of(site.kernel)},
               {"build_id": build_id_of(site.module), "sections": {".text": "0x5000"}}]
    return {"modules": modules, "addresses": addresses}


def test_each_spelling_gives_the_same_line(site):
    words = [site.at, f"{site.at}/{site.size:#x}", f"reset_device+{site.offset}",
             f"? {site.at}/{site.size:#x} [my_driver]", hex(site.start + site.offset)]
    for results in symbolize(site.module, *words), symbolize(site.module, input="\r\n".join(words)):
        assert [(r["address"], places(r), r.get("warning")) for r in results] == [
            (words[-1], PC, None)] * len(words)
    assert places(symbolize(site.module, "-r", site.at)[0]) == CALL


def test_the_size_tells_static_functions_apart_or_gives_a_warning(site):
    sizes = [size for _, size in functions_named(site.kernel, "other_size")]
    *found, resized = symbolize(site.kernel, *(f"other_size+0/{size}" for size in sizes),
                                site.at + "/0x7")
    assert list(map(places, found)) == [
        [("other_size", *marked(f"{source} other_size"))] for source in ("driver", "bus")]
    assert "another build" in resized["warning"]


def test_relinfo_prints_each_function_of_that_name(site):
    lines = relinfo("symbolize", site.kernel, "other_size+0", check=False).stdout.splitlines()
    assert [line.split()[0] for line in lines] == [
        "other_size+0", "error:", *["perhaps", "other_size"] * 2]


def test_a_name_is_looked_for_in_every_module_and_placed(site):
    both, named, unmapped, absent, beyond = site.server.api("/symbolize", request(
        site, site.at, f"{site.at} [my_driver]", "start_device+0 [my_driver]", "gone+0",
        "reset_device+0x900 [vmlinux]"))["results"]
    assert [candidate["module"] for candidate in both["candidates"]] == ["vmlinux", "my-driver"]
    assert (named["address"], places(named)) == (hex(0x5000 + site.start + site.offset), PC)
    assert (unmapped["address"], unmapped["symbol"]) == (None, "start_device")
    assert absent["error"] == "no file has a function gone"
    assert "has only" in beyond["error"]


@pytest.mark.parametrize("addresses, status", [
    *(([text], 400) for text in ("f+", "+0x1", "f+1f", "f+0x1/", "f+0x1 x", "f+0x1 [m", "f+1 []")),
    (["same_size+0"] * 5, 413),
])
def test_bad_names_are_refused(site, addresses, status):
    body = json.dumps(request(site, *addresses))
    response = site.server.request("POST", "/api/v1/symbolize", body)
    assert (response.status, response.json()["detail"][:9]) == (status, "addresses")
