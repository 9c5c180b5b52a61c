"""CREL, and relocation sections of types that nobody has told us of."""

import json

import pytest

from tests.support.elf.elf_files import REL, RELA, Elf, Relocation
from tests.support.elf.modules import build_id_of
from tests.support.programs import relinfo, run
from tests.support.relocator.abis import ABIS
from tests.support.relocator.targets import CLANG, NO_TLS
from tests.support.relocator.toolchains import prove, scatter, view_of
from tests.support.server.clients import dwarf_dump, gdb, pahole

CREL, ANDROID_RELA = 0x40000014, 0x60000002
WITH_CREL = "-Wa,--crel,--allow-experimental-crel"
CPUS = ["x86_64", "i386", "arm", "aarch64-big", "riscv64", "ppc-big", "hexagon"]


def build_both(name, folder, *flags):
    """The module without CREL, and with it."""
    (folder / "plain").mkdir()
    toolchain = CLANG[name][1]
    compact = toolchain.build(folder, WITH_CREL, *flags)
    assert Elf.load(compact)[".crel.debug_info"].type == CREL
    return toolchain.build(folder / "plain", *flags), compact


def with_table(path, data, abi="x86_64", type=CREL):
    builder = ABIS[abi].builder()
    builder.symbol(builder.section(".debug_str", bytes(64)), 7)
    builder.relocate(builder.section(".debug_info", bytes([1, 0, 0, 0] * 128)), [])
    table = builder.elf.sections[-1]
    table.type, table.data = type, data
    return builder.save(path)


@pytest.mark.parametrize("name", CPUS)
def test_views_are_those_of_the_module_without_crel(name, tmp_path):
    plain, compact = build_both(name, tmp_path, "-fdebug-compilation-dir=/build")
    addresses = scatter(plain)
    linked = Elf.load(view_of(compact, "linked", addresses))
    assert linked.debug_sections() == CLANG[name][1].link(plain, addresses)

    portable = view_of(compact)
    assert not [s for s in Elf.load(portable).sections if s.type == CREL or ".crel" in s.name]
    assert view_of(portable).read_bytes() == portable.read_bytes()
    assert Elf.load(view_of(portable, "linked", addresses)).debug_sections() == (
        linked.debug_sections()
    )


def test_the_relocations_of_code_are_expanded_too(tmp_path):
    plain, compact = build_both("x86_64", tmp_path, "-fdebug-compilation-dir=/build")
    assert Elf.load(view_of(compact))[".rela.text"].data == Elf.load(plain)[".rela.text"].data
    assert dwarf_dump(view_of(compact)) == dwarf_dump(plain)


def test_with_compressed_sections(tmp_path):
    plain, compact = build_both("x86_64", tmp_path, "-fdebug-compilation-dir=/build")
    run("llvm-objcopy-19", "--compress-debug-sections=zstd", compact)
    prove(CLANG["x86_64"][1], compact, like=plain)


@pytest.mark.parametrize("name", ["x86_64", "i386", "arm"])
def test_stock_clients_read_it(name, serve, tmp_path):
    _, compact = build_both(name, tmp_path, NO_TLS, "-fno-inline")
    server, served = serve(compact), tmp_path / "served.ko"
    served.write_bytes(server.fetch(f"/buildid/{build_id_of(compact)}/debuginfo"))
    place = f"add-symbol-file {served} 0x10000 -s .init.text 0x700000"
    assert 'Line 28 of "' in gdb(place, "info line *0x700000").stdout
    assert "slots[16]" in pahole("", served, "queue")
    assert server.api(f"/buildid/{build_id_of(compact)}/types/struct/queue")["size"] > 72


def test_addends_in_the_fields(tmp_path):
    """Two entries, with offsets in units of 4: one at 4, and one 300 bytes on."""
    table = bytes([2 << 3 | 2, 1 << 2 | 3, 1, 1, 0x80 | 75 << 2 & 0x7F, 75 >> 5])
    portable = Elf.load(view_of(with_table(tmp_path / "a.o", table, "i386")))
    assert portable[".rel.debug_info"].type == REL
    assert [at for at, byte in enumerate(portable[".debug_info"].data) if byte == 8] == [4, 304]


def test_three_types_of_mips64(tmp_path):
    """A type that we do not know stays, so its entry shows."""
    table = bytes([1 << 3 | 4, 8 << 3 | 7, 1, 60, 0x7F])
    path = with_table(tmp_path / "a.o", table, "mips-n64-little")
    relinfo("relocate", path, "-o", tmp_path / "out")
    out = Elf.load(tmp_path / "out")
    entry = out.encode(Relocation(8, 60, 1, -1), True)
    assert (out[".rela.debug_info"].type, out[".rela.debug_info"].data) == (RELA, entry)


@pytest.mark.parametrize("table, message", [
    (b"\x80", "truncated CREL"),
    (b"\xfc\xff\xff\xff\x7f", "truncated CREL"),
    (bytes([1 << 3 | 4, 7, 1]), "truncated CREL"),
    (bytes([1 << 3 | 4, 2, 0x80, 2]), "symbol or type is too large"),
])
def test_bad_crel_is_refused(table, message, tmp_path):
    path = with_table(tmp_path / "a.o", table, "i386")
    result = relinfo("relocate", path, "-o", tmp_path / "out", check=False)
    assert result.returncode == 1 and message in result.stderr


def test_an_unknown_kind_of_section_is_reported(tmp_path):
    path = with_table(tmp_path / "a.o", b"APS2" + bytes(8), type=ANDROID_RELA)
    message = ".debug_info: unsupported relocation section .rela.debug_info, of type 0x60000002"
    assert message in relinfo("relocate", path, "-o", tmp_path / "out").stderr
    assert Elf.load(tmp_path / "out")[".rela.debug_info"].data == b"APS2" + bytes(8)
    assert json.loads(relinfo("info", path).stdout)["relocations"]["unsupported"] == 1
    linked = relinfo("relocate", "--view=linked", path, "-o", tmp_path / "no", check=False)
    assert linked.returncode == 1 and message in linked.stderr
