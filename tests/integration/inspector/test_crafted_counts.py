"""Questions about many things, in files with many things that each of those could be.

A reader that tries each against each takes time in the square of the file's size.
"""

import json

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector import crafted

COUNT, START = 6000, 0x10000


def stem_name(i):
    return f"f.part{i}"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crafted")

    def with_code(name, dwarf, code):
        start = ['.section .t0,"ax"', f".balign {START}"]
        return crafted.build(folder / name, dwarf, code_size=1, symbols=0, code=[*start, *code])

    functions = [crafted.one_byte_function(f"n{i:06}") for i in range(COUNT)]
    stems = [stem_name(i) + ".llvm.7" * (i % 2) for i in range(COUNT)]
    twins = ["f.twin.1", "f.twin.2", "f.twin.cold"]
    return {
        "sections": with_code("sections", crafted.functions_in_a_row(COUNT, START),
                              [f'.section .t{i},"ax"\n{each}' for i, each in enumerate(functions)]),
        "stems": with_code("stems", {"info": crafted.c_unit([])},
                           map(crafted.one_byte_function, stems + twins)),
        "old": crafted.build(folder / "old", crafted.variants(range(1, 2 * COUNT, 2), True)),
        "new": crafted.build(folder / "new", crafted.variants(range(1, COUNT + 1), False)),
    }


@pytest.fixture(scope="module", params=["--disable-indexes", "-v"], ids=["dwarf", "index"])
def server(serve_shared, files, request):
    return serve_shared(request.param, "--disable-search", *files.values())


def items(server, path):
    """Checking so many against the OpenAPI document would take most of the time."""
    return json.loads(server.fetch(f"/api/v1{path}&limit=100000"))["items"]


def symbolize(server, path, names):
    body = {"modules": [{"build_id": build_id_of(path)}], "addresses": names}
    return server.request("POST", "/api/v1/symbolize", json.dumps(body)).json()["results"]


def test_functions_that_each_have_a_section(server, files):
    functions = items(server, f"/buildid/{build_id_of(files['sections'])}/functions?q=n")
    assert [(each["name"], each["section"], each["offset"]) for each in functions] == [
        (f"n{i:06}", f".t{i}", 0) for i in range(COUNT)]
    results = symbolize(server, files["sections"], [f"n{i:06}+0" for i in range(COUNT)])
    assert [each["address"] for each in results] == [hex(START + i) for i in range(COUNT)]


def test_names_that_share_a_stem(server, files):
    odd_ones = ["f.twin+0", "f.twin.cold+0", "f.part+0", "f+0"]
    names = [*odd_ones, *(f"{stem_name(i)}+0" for i in range(COUNT)), *odd_ones]
    results = symbolize(server, files["stems"], names)
    assert [each["address"] for each in results[4:-4]] == [
        hex(START + i) for i in range(COUNT)]
    assert results[:4] == results[-4:]
    twin, cold, *absent = results[-4:]
    assert [each["symbol"] for each in twin["candidates"]] == ["f.twin.1", "f.twin.2"]
    assert cold["address"] == hex(START + COUNT + 2)
    assert all("no file has a function" in each["error"] for each in absent)


def test_a_type_with_many_variants_on_both_sides(server, files):
    route = f"/diff?from={build_id_of(files['old'])}&to={build_id_of(files['new'])}"
    changes = [(each["name"], each["from_size"], each["to_size"]) for each in items(server, route)]
    only_old, only_new = range(COUNT + 1, 2 * COUNT, 2), range(2, COUNT + 1, 2)
    assert changes == [*(("n000001", *sizes) for sizes in zip(only_old, only_new)),
                       *(("n000002", size, None) for size in range(1, 2 * COUNT, 2))]
