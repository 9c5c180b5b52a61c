"""The routes about DWARF, on a module and its kernel."""

from dataclasses import dataclass
from urllib.parse import quote

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.modules import RELEASE, build_id_of, build_module
from tests.support.inspector.layouts import (
    SOURCES, all_members, ask, build_with_gcc, by_name, sample,
)
from tests.support.programs import relinfo, run
from tests.support.server.process import Server


@dataclass
class Served:
    server: Server
    files: dict

    def id(self, name):
        return build_id_of(self.files[name])

    def api(self, name, path):
        return self.server.api(f"/buildid/{self.id(name)}{path}")

    def follow(self, ref):
        name = quote(ref["name"] or "-", safe="")
        path = f"/types/{ref['kind']}/{name}?id={ref['id']}"
        return self.server.api(f"/buildid/{ref['build_id']}{path}")

    def problem(self, name, path):
        return self.server.get(f"/api/v1/buildid/{self.id(name)}{path}").json()


@pytest.fixture(scope="module")
def served(serve_shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    modinfo, banner = folder / "modinfo.c", folder / "banner.c"
    modinfo.write_text(
        '__attribute__((section(".modinfo")))\n'
        f'const char info[] = "name=shapes\\0vermagic={RELEASE} ";'
    )
    banner.write_text(
        f'const char linux_banner[] = "Linux version {RELEASE} (a@b)";\n'
        '__attribute__((section(".init.text"))) void start_kernel(void) {}\n'
        "struct nowhere { char in_kernel[3]; } nowhere;\n"
    )
    module = build_module(folder, "x86_64", (), [SOURCES / "shapes.c", modinfo], "shapes")
    files = {
        "module": module.full,
        "kernel": folder / f"vmlinux-{RELEASE}",
        "both": sample("shapes.c other.c").full,
        "classes": build_with_gcc(folder / "classes.so", "classes.cc"),
        "old": sample("versions.c").full,
        "new": sample("versions.c", "s390x", "-DLATER").full,
        "stripped": sample("other.c").stripped,
    }
    core = build_module(folder, "x86_64", (), [SOURCES / "other.c", banner], "core").full
    run("ld.lld-19", "-e0", "--build-id", core, "-o", files["kernel"])
    return Served(serve_shared("-F", *files.values()), files)


def test_the_server_and_relinfo_give_the_same_answer(served):
    assert served.api("both", "/types/struct/nested") == ask("type", served.files["both"], "nested")


@pytest.mark.parametrize("file", ["both", "classes"])
def test_every_listed_type_and_every_reference_can_be_followed(served, file):
    refs = {}
    for item in served.api(file, "/types")["items"]:
        answer = served.follow({**item, "build_id": served.id(file)})
        assert (answer["name"], answer["size"]) == (item["name"], item["size"])
        refs |= {m["ref"]["id"]: m["ref"] for m in all_members(answer) if m["ref"]}
    assert len(refs) > 5
    for ref in refs.values():
        assert served.follow(ref)["name"] == ref["name"]


@pytest.mark.parametrize("file, definer", [("both", "both"), ("module", "kernel")])
def test_a_declaration_resolves_in_another_unit_or_in_vmlinux(served, file, definer):
    member = by_name(served.api(file, "/types/struct/declarators")["members"])["elsewhere"]
    assert not member["embedded"]
    for answer in served.follow(member["ref"]), served.api(file, "/types/struct/elsewhere"):
        assert (answer["build_id"], answer["size"]) == (served.id(definer), 16)


def test_a_modules_typedef_takes_its_members_from_vmlinux(served):
    answer = served.api("module", "/types/typedef/nowhere_t")
    assert (answer["size"], answer["members"][0]["ref"]["build_id"]) == (3, served.id("kernel"))


def test_a_declaration_that_nothing_defines_says_so(served):
    problem = served.problem("both", "/types/struct/nowhere")
    assert problem["status"] == 404 and "only declares struct nowhere" in problem["detail"]
    result = relinfo("type", served.files["module"], "elsewhere", check=False)
    assert f"only declares struct elsewhere: no vmlinux of release {RELEASE}" in result.stderr


@pytest.mark.parametrize("file, path, kind, name", [
    ("both", "struct/hloes", "struct", "holes"),
    ("both", "struct/atomic_t", "typedef", "atomic_t"),
    ("both", "any/declar", "struct", "declarators"),
    ("classes", "struct/square", "struct", "shapes::square"),
])
def test_an_unknown_type_gets_near_names(served, file, path, kind, name):
    problem = served.problem(file, f"/types/{path}")
    assert (problem["status"], problem["suggestions"][0]) == (404, {"kind": kind, "name": name})
    assert name in problem["detail"]


@pytest.mark.parametrize("path, status, cause", [
    ("/types/record/holes", 400, "kind"),
    ("/types/struct/holes?format=xml", 400, "format"),
    ("/types/struct/holes?id=xyz", 400, "id"),
    ("/types/struct/holes?cache_line_size=0", 400, "cache_line_size"),
    ("/types/struct/holes?colour=red", 400, "colour"),
    ("/types/struct/holes?id=ffffff", 404, "no type has id"),
    ("/functions?limit=0", 400, "limit"),
])
def test_a_bad_question_names_its_fault(served, path, status, cause):
    problem = served.problem("both", path)
    assert problem["status"] == status and cause in problem["detail"]


def test_the_id_of_another_type_is_refused(served):
    other = served.api("both", "/types/struct/bits")["id"]
    assert "struct bits" in served.problem("both", f"/types/struct/holes?id={other}")["detail"]


@pytest.mark.parametrize("path", ["/dwarf", "/types", "/functions", "/types/struct/twin"])
def test_a_file_without_dwarf_gets_422(served, path):
    problem = served.problem("stripped", path)
    assert problem["status"] == 422 and "no usable DWARF" in problem["detail"]


def test_a_header_is_plain_text(served):
    response = served.server.get(f"/api/v1/buildid/{served.id('both')}/types/struct/holes?format=c")
    assert response.headers["Content-Type"].startswith("text/plain")
    assert "struct holes {" in response.text


def test_diffs_fit_their_schemas(served):
    path = f"/diff?from={served.id('old')}&to={served.id('new')}"
    assert served.server.api(f"{path}&type=struct/device")["added"][0]["name"] == "inserted"
    assert served.server.api(f"{path}&type=enum/state")["to"]["arch"] == "s390x"
    assert [item["name"] for item in served.server.api(f"{path}&kind=enum")["items"]] == ["state"]
    assert served.server.get(f"/api/v1{path}&type=struct/device&limit=1").status == 400


def test_the_summary_and_the_units(served):
    summary, units = served.api("both", "/dwarf"), served.api("both", "/units")["items"]
    with open(served.files["both"], "rb") as file:
        size = ELFFile(file).get_section_by_name(".debug_info").data_size
    assert (summary["units"], summary["versions"], summary["functions"]) == (2, [5], 2)
    assert summary["languages"] == [{"name": "C11", "units": 2}]
    assert by_name(summary["sections"])[".debug_info"]["size"] == size
    assert [unit["name"] for unit in units] == [str(SOURCES / "shapes.c"), str(SOURCES / "other.c")]
    assert sum(unit["size"] for unit in units) == size


@pytest.mark.parametrize("file", ["both", "kernel", "classes"])
@pytest.mark.parametrize("topic", ["functions", "variables"])
def test_places_and_sizes_agree_with_the_symbol_table(served, file, topic):
    items = served.api(file, f"/{topic}")["items"]
    assert items
    with open(served.files[file], "rb") as stream:
        elf = ELFFile(stream)
        symbols = {
            symbol.name.removeprefix("pick."): symbol
            for symbol in elf.get_section_by_name(".symtab").iter_symbols()
        }
        for item in items:
            symbol = symbols[item["linkage_name"] or item["name"]]
            place = int(item["address"], 16) if item["address"] else item["offset"]
            section = elf.get_section(symbol["st_shndx"]).name
            assert (item["section"], place) == (section, symbol["st_value"])
            assert item["size"] == symbol["st_size"]


def test_a_function_has_its_signature_and_line(served):
    (start,) = served.api("both", "/functions?q=STAR")["items"]
    assert start["signature"] == "long start(struct holes *holes, const char *format, ...)"
    assert "long start(" in (SOURCES / "shapes.c").read_text().splitlines()[start["line"] - 1]
    assert start["external"]


def test_a_variable_inside_a_function_is_listed(served):
    (calls,) = served.api("both", "/variables?q=calls")["items"]
    assert (calls["declaration"], calls["external"]) == ("int calls", False)


def test_pages_of_types_join_up_even_between_twins(served):
    items, cursor = [], "0"
    while cursor:
        page = served.api("both", f"/types?kind=struct&limit=1&cursor={cursor}")
        items, cursor = items + page["items"], page["next"]
    assert items == served.api("both", "/types?kind=struct")["items"]
    assert [item["name"] for item in items].count("twin") == 2


@pytest.mark.parametrize("topic, line", [
    ("summary", "functions 2"),
    ("units", "compile C11"),
    ("types", "32 struct holes"),
    ("functions", "static u32 pick(u32 index) //"),
    ("variables", "12 static const u32 primes[3] //"),
])
def test_the_lists_for_people(served, topic, line):
    assert line in " ".join(relinfo("dwarf", served.files["both"], topic).stdout.split())
