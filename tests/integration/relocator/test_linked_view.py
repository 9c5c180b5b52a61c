"""The linked view is an ordinary ET_EXEC debug file, which strict readers take without a word."""

import re
import shutil

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.elf_files import ALLOC, ET_EXEC, NOBITS, NOTE, REL, RELA, TLS, Elf
from tests.support.elf.modules import DEMO, build_id_of
from tests.support.programs import relinfo, run
from tests.support.relocator.targets import CLANG, GCC
from tests.support.relocator.toolchains import clang, scatter, view_of
from tests.support.server.clients import gdb, pahole, run_client

TOOLCHAINS = {
    **{name: CLANG[name][1] for name in (
        "aarch64", "arm", "i386", "mips-n64-little", "ppc64-elfv2-little", "riscv64", "s390x",
    )},
    # gdb 13 finds no lines in clang's DWARF 5 for MIPS32 above 2 GiB, whoever links it.
    "mips-o32-big": clang("mips", "-gdwarf-4"),
    "x86_64-gcc": GCC["x86_64"][1],
}
MIPS64EL = "mips64el-linux-gnuabi64"
STRIPPED = ["hexagon", "loongarch64", "riscv64", "x86_64", "mipsel", MIPS64EL]


@pytest.fixture(scope="module", params=TOOLCHAINS)
def placed(request, tmp_path_factory):
    """A module, scattered addresses for its sections, and its linked view for those."""
    module = TOOLCHAINS[request.param].build(tmp_path_factory.mktemp("placed"), "-g3")
    addresses = scatter(module)
    return module, addresses, view_of(module, "linked", addresses)


def test_gdb_finds_code_and_data_where_they_were_put(placed):
    _, addresses, linked = placed
    result = gdb("info line driver_init", "info address driver_queue", file=linked)
    assert result.stderr == ""
    assert re.search(rf'driver\.c" starts at address {addresses[".init.text"]:#x} ', result.stdout)
    data = re.search(r'"driver_queue" is static storage at address (\w+)', result.stdout)
    assert int(data[1], 16) == addresses[".data"]


def test_elflint_has_no_complaint_that_it_lacks_about_the_original(placed):
    def complaints(path):
        output = run("eu-elflint", "--gnu-ld", "--debuginfo", "-q", path, check=False).stdout
        # gcc leaves this symbol undefined, and we make no GOT for it.
        lines = [line for line in output.splitlines() if "_GLOBAL_OFFSET_TABLE_" not in line]
        return {re.sub(r"\[ ?\d+\]", "", line) for line in lines}

    module, _, linked = placed
    assert complaints(linked) - complaints(module) == set()


def test_segments_cover_the_sections_and_only_notes_have_bytes(placed):
    module, addresses, linked = placed
    elf = Elf.load(linked)
    with open(linked, "rb") as file:
        loads = [segment.header for segment in ELFFile(file).iter_segments("PT_LOAD")]
    assert (elf.type, build_id_of(linked)) == (ET_EXEC, build_id_of(module))
    assert not any(section.type in (REL, RELA) for section in elf.sections)
    assert {section.name: section.address for section in elf.allocated()} == addresses
    assert {section.type for section in elf.allocated()} == {NOBITS, NOTE}
    assert loads == sorted(loads, key=lambda load: load.p_vaddr)
    for section in (section for section in elf.allocated() if section.size):
        assert any(
            0 <= section.address - load.p_vaddr <= load.p_memsz - section.size for load in loads
        ), section.name


def test_default_layout_is_that_of_gdb(module, tmp_path):
    original = shutil.copy(module("x86_64").full, tmp_path / "sensor.ko")
    questions = ["info line sensor_read", "info line sensor_init", "p &sensor_failures"]
    linked = view_of(original, "linked")
    assert gdb(*questions, file=linked).stdout == gdb(*questions, file=original).stdout


@pytest.mark.parametrize("flag", ["--base=0x7000", "--section=.data:0x7000"])
def test_sections_not_given_follow_in_header_order(flag, module, tmp_path):
    relinfo("relocate", "--view=linked", flag, module("x86_64").full, "-o", tmp_path / "out")
    sections = [s for s in Elf.load(tmp_path / "out").sections if s.flags & (ALLOC | TLS)]
    if "section" in flag:
        sections.sort(key=lambda section: section.name != ".data")
    end = 0x7000
    for section in sections:
        assert section.address == end + -end % section.alignment, section.name
        end = section.address + section.size


@pytest.fixture(scope="module")
def server(serve_shared, module):
    return serve_shared(*(module(cpu).full for cpu in STRIPPED))


@pytest.mark.parametrize("cpu", STRIPPED)
def test_libdwfl_takes_it_for_a_stripped_module(server, module, cpu):
    layout = pahole(server.url + "/linked", module(cpu).stripped, "sensor")
    assert re.search(r"struct list_head +peers;", layout)


@pytest.mark.parametrize("cpu", ["x86_64", "hexagon"])
def test_libdwfl_finds_the_lines_of_a_stripped_module_through_it(serve, module, cpu):
    sensor = module(cpu, "-gdwarf-aranges")
    url = serve(sensor.full).url + "/linked"
    for name in ("sensor_read", "sensor_init"):
        found = run_client(url, "eu-addr2line", "-e", sensor.stripped, name).stdout
        declared = (DEMO / "sensor.c").read_text().partition(f" {name}(")[0].count("\n") + 1
        assert 0 <= int(re.match(r".*/sensor\.c:(\d+)", found)[1]) - declared <= 3


def test_pahole_needs_it_on_mips64el(server, module):
    assert not pahole(server.url + "/original", module(MIPS64EL).stripped, "sensor")
