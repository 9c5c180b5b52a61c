"""Files that share one large thing among many users are answered rightly, or refused by name."""

import json

import pytest

from tests.support.elf.modules import build_id_of
from tests.support.inspector import crafted

SIZES = {
    "inlined_calls": 1000,
    "shared_lines": 20000,
    "shared_abbreviations": 6000,
    "shared_ranges": 1000,
    "shared_string": 2000,
    "shared_inline_name": 2000,
    "shared_inline_name_in_overlong_unit": 2001,
    "shared_member_type": 1000,
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crafted")
    made = {
        name: crafted.build(folder / name, getattr(crafted, name)(n)) for name, n in SIZES.items()
    }
    return made | {
        "symbols": crafted.build_shared_symbol_name(folder / "symbols", 2000),
        "endless": crafted.build_endless_name(folder / "endless"),
    }


@pytest.fixture(scope="module", params=["--disable-indexes", "-v"], ids=["dwarf", "index"])
def server(serve_shared, files, request):
    return serve_shared(request.param, "--disable-search", *files.values())


def symbolize(server, path, addresses):
    body = {"modules": [{"build_id": build_id_of(path)}], "addresses": list(map(hex, addresses))}
    return server.request("POST", "/api/v1/symbolize", json.dumps(body))


def test_a_function_with_many_inlined_calls(server, files):
    offsets = range(2 * SIZES["inlined_calls"])
    answer = symbolize(server, files["inlined_calls"], [crafted.CODE + i for i in offsets]).json()
    stacks = [[frame["function"] for frame in each["frames"]] for each in answer["results"]]
    assert stacks == [[f"n{1 + i // 2:06}"] * (i % 2 == 0) + ["n000000"] for i in offsets]


@pytest.mark.parametrize(
    "name, reason",
    [
        ("shared_lines", "share absurdly large abbreviations or line tables"),
        ("shared_abbreviations", "share absurdly large abbreviations or line tables"),
        ("shared_inline_name", "longer than 64"),
        ("symbols", "absurdly long names"),
    ],
)
def test_refusals(server, files, name, reason):
    assert reason in symbolize(server, files[name], [crafted.CODE]).text
    download = server.fetch(f"/buildid/{build_id_of(files[name])}/debuginfo")
    assert download == files[name].read_bytes()


@pytest.mark.parametrize(
    "name, reason",
    [
        ("endless", ".debug_info: its last string has no end"),
        ("shared_inline_name_in_overlong_unit", "longer than 64"),
    ],
)
def test_strings_in_damaged_units(server, files, name, reason):
    answer = server.request("GET", f"/api/v1/buildid/{build_id_of(files[name])}/functions")
    assert answer.status == 422 and reason in answer.text


def test_units_that_share_a_long_range_list(server, files):
    answer = symbolize(server, files["shared_ranges"], range(crafted.CODE, crafted.CODE + 1000))
    assert "absurdly many address ranges" in answer.text


def test_many_typedefs_of_one_large_anonymous_struct(serve, tmp_path):
    server = serve(crafted.build(tmp_path / "a", crafted.shared_members(1500)))
    assert server.api("/search?q=n000001")["files"] == {"indexed": 0, "pending": 0, "skipped": 1}


def test_an_overlong_name_is_cut_and_marked(server, files):
    types = server.api(f"/buildid/{build_id_of(files['shared_string'])}/types?limit=3")["items"]
    assert len(types) == 3
    assert all(len(each["name"]) < 1 << 16 and each["name"].endswith("x...") for each in types)


def test_copies_that_hold_one_large_type_are_one_variant(server, files):
    path = f"/buildid/{build_id_of(files['shared_member_type'])}/types?q=n000001"
    (holder,) = server.api(path)["items"]
    assert holder["size"] == 4 * SIZES["shared_member_type"]
