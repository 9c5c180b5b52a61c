"""Modules as they really come. Most are proven against a linker, as in test_linker_proofs.py."""

import json
import struct
import zlib

import pytest

from tests.support.elf.elf_files import COMPRESSED, NOBITS, SYMTAB_SHNDX, Elf, Relocation
from tests.support.elf.modules import build_id_of
from tests.support.indexer.packages import make_deb
from tests.support.programs import relinfo, run
from tests.support.relocator.targets import CLANG, GCC
from tests.support.relocator.toolchains import SOURCES, prove, view_of
from tests.support.server.clients import gdb

GCC_X86, CLANG_X86 = GCC["x86_64"][1], CLANG["x86_64"][1]
RISCV, MIPS32 = CLANG["riscv64"][1], CLANG["mips-o32-big"][1]
SIGNATURE = b"\x30\x82" + bytes(500) + struct.pack(">8xI", 502) + b"~Module signature appended~\n"


def counts(path):
    return json.loads(relinfo("info", path).stdout)["relocations"]


def portable_bytes(path):
    return view_of(path).read_bytes()


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return RISCV.build(tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize("toolchain", [GCC_X86, RISCV], ids=["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-gdwarf-2", "-gdwarf-3", "-gdwarf-4", "-gdwarf-5 -gdwarf64"])
def test_dwarf_versions(toolchain, flags, tmp_path):
    prove(toolchain, toolchain.build(tmp_path, *flags.split()))


@pytest.mark.parametrize("compiler", [GCC_X86, CLANG_X86], ids=["gcc", "clang"])
def test_split_dwarf_skeleton(compiler, tmp_path):
    """Here gcc writes TLS offsets as addresses. lld makes offsets of them; GNU ld does not."""
    module = compiler.build(tmp_path, "-gsplit-dwarf")
    assert (tmp_path / "driver.dwo").exists()
    prove(CLANG_X86, module)


@pytest.mark.parametrize("toolchain", [RISCV, MIPS32], ids=["64-little", "32-big"])
@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_compressed_sections_come_out_uncompressed(toolchain, method, tmp_path):
    module, packed = toolchain.build(tmp_path), tmp_path / "packed.ko"
    run("llvm-objcopy-19", f"--compress-debug-sections={method}", module, packed)
    assert Elf.load(packed)[".debug_info"].flags & COMPRESSED
    portable = Elf.load(prove(toolchain, packed, like=module))
    assert not any(section.flags & COMPRESSED for section in portable.sections)


def test_zdebug_sections_get_their_plain_names(tmp_path):
    module, packed = GCC_X86.build(tmp_path), tmp_path / "packed.ko"
    run("objcopy", "--compress-debug-sections=zlib-gnu", module, packed)
    assert Elf.load(packed)[".zdebug_info"].data.startswith(b"ZLIB")
    portable = Elf.load(prove(GCC_X86, packed, like=module))
    assert [section.name for section in portable.sections if "zdebug" in section.name] == []


def test_compressed_relocations_and_symbols(plain, tmp_path):
    elf = Elf.load(plain)
    for section in [*elf.relocation_tables(), elf[".symtab"]]:
        header = struct.pack("<I4xQQ", 1, section.size, section.alignment)
        section.data = header + zlib.compress(section.data)
        section.flags |= COMPRESSED
    assert portable_bytes(elf.save(tmp_path / "packed.ko")) == portable_bytes(plain)


@pytest.mark.parametrize("splitter", ["objcopy", "llvm-objcopy-19", "eu-strip"])
def test_split_debug_file(splitter, tmp_path):
    module, debug = GCC_X86.build(tmp_path), tmp_path / "queue.ko.debug"
    if splitter == "eu-strip":
        run(splitter, "-f", debug, "-o", tmp_path / "stripped.ko", module)
    else:
        run(splitter, "--only-keep-debug", module, debug)
    assert Elf.load(debug)[".text"].type == NOBITS
    prove(GCC_X86, debug, like=module)


def test_signature_is_dropped(plain, tmp_path):
    signed = tmp_path / "signed.ko"
    signed.write_bytes(plain.read_bytes() + SIGNATURE)
    assert json.loads(relinfo("info", signed).stdout)["executable"]["signed"]
    assert portable_bytes(signed) == portable_bytes(plain)


@pytest.mark.parametrize("suffix, compressor", [("xz", "xz"), ("zst", "zstd"), ("gz", "gzip")])
def test_compressed_module_loose_or_in_a_package(plain, suffix, compressor, serve, tmp_path):
    packed = tmp_path / f"queue.ko.{suffix}"
    packed.write_bytes(run(compressor, "-c", plain, text=False).stdout)
    expected = portable_bytes(plain)
    assert portable_bytes(packed) == expected
    package = make_deb(tmp_path / "a.deb", {f"/lib/modules/1/{packed.name}": packed})
    for source in (packed, package):
        assert serve(source).fetch(f"/buildid/{build_id_of(plain)}/debuginfo") == expected


def test_section_addresses_in_the_input_mean_nothing(tmp_path):
    module, moved, script = GCC_X86.build(tmp_path), tmp_path / "moved.ko", tmp_path / "moved.lds"
    script.write_text("SECTIONS { .text 0x1000 : { *(.text) } .data : { *(.data) } }")
    run(*GCC_X86.linker, "-r", "-T", script, module, "-o", moved)
    assert Elf.load(moved)[".text"].address == 0x1000
    portable = Elf.load(prove(GCC_X86, moved))
    assert {section.address for section in portable.sections} == {0}


def test_gdb_places_a_module_that_was_linked_with_section_addresses(tmp_path):
    """Debian's arm and arm64 modules are. gdb takes them for placed, and mixes up the sections."""
    module = GCC_X86.build(tmp_path)
    elf = Elf.load(module)
    elf[".bss"].address = 0x40
    moved = elf.save(tmp_path / "moved.ko")

    def answer(path):
        place = f"add-symbol-file {path} 0x10000 -s .init.text 0x700000"
        return gdb(place, "info line driver_init").stdout.splitlines()[-1]

    assert "starts at address 0x700000 <driver_init>" in answer(view_of(moved))
    assert "starts at address 0x700000" not in answer(moved)


def test_more_than_65280_sections(tmp_path):
    """The functions are real; the sections that push their numbers up are empty, for speed."""
    padding = "".join(f'.section .pad.{number},\\"a\\"\\n' for number in range(65300))
    source = tmp_path / "padded.c"
    source.write_text(f'__asm__("{padding}.text");\n#include "{SOURCES[0]}"\n')
    module = CLANG_X86.build(tmp_path, "-ffunction-sections", sources=[source, SOURCES[1]])
    elf = Elf.load(module)
    assert elf.sections.index(elf[".text.queue_push"]) > 0xFF00
    assert any(section.type == SYMTAB_SHNDX for section in elf.sections)

    script, reference = tmp_path / "far.lds", tmp_path / "reference"
    wanted = [s for s in elf.allocated() if s.size]
    addresses = {s.name: 0x100000 + 0x1000 * index for index, s in enumerate(wanted)}
    lines = "".join(f'"{name}" {at:#x} : {{ *("{name}") }}\n' for name, at in addresses.items())
    script.write_text(f"SECTIONS {{ /DISCARD/ : {{ *(.pad.*) }} {lines} }}")
    ours = Elf.load(view_of(view_of(module), "linked", addresses))
    run(*CLANG_X86.linker, "--noinhibit-exec", "-e", "0", "-T", script, module, "-o", reference)
    assert ours[".debug_addr"].data == Elf.load(reference)[".debug_addr"].data
    assert len(ours.sections) == len(elf.sections)


@pytest.mark.slow
def test_more_than_65280_functions_in_sections_of_their_own(tmp_path):
    source = tmp_path / "many.c"
    source.write_text("".join(f"int f{n}(void) {{ return {n}; }}\n" for n in range(65400)))
    module = CLANG_X86.build(tmp_path, "-O0", "-ffunction-sections", sources=[source])
    linked = view_of(view_of(module), "linked", {".text.f65399": 0x70000000})
    answer = run("llvm-addr2line-19", "-fse", linked, "0x70000000").stdout
    assert answer.split() == ["f65399", "many.c:65400"]


@pytest.mark.parametrize(
    "toolchain, flags, name",
    [
        (GCC_X86, "-g3", ".debug_macro"),
        (GCC_X86, "-fdebug-types-section -gdwarf-4", ".debug_types"),
        (CLANG_X86, "-xc++ -fdebug-types-section", ".debug_info"),
    ],
)
def test_comdat_sections_are_joined_as_by_a_linker(toolchain, flags, name, tmp_path):
    extra = tmp_path / "extra.c"
    extra.write_text("struct pair { int left, right; } pair;\n")
    module = toolchain.build(tmp_path, *flags.split(), sources=[*SOURCES, extra])
    assert [section.name for section in Elf.load(module).sections].count(name) > 1
    prove(toolchain, module)


def test_gdb_expands_a_macro_from_a_comdat_group_in_the_linked_view(tmp_path):
    linked = view_of(GCC_X86.build(tmp_path, "-g3"), "linked")
    result = gdb("list driver_run", "macro expand QUEUE_NEXT(n)", file=linked)
    assert "expands to: (((n) + 1) % 16)" in result.stdout


def test_gcc_lto(tmp_path):
    GCC_X86.build(tmp_path, "-flto")
    module = tmp_path / "lto.ko"
    objects = [tmp_path / f"{source.stem}.o" for source in SOURCES]
    run(*GCC_X86.compiler, "-O2", "-g", "-flto", "-flinker-output=nolto-rel", "-r", *objects,
        "-o", module)
    assert b"GNU GIMPLE" in Elf.load(module)[".debug_str"].data
    prove(GCC_X86, module)


def test_gcc_fat_lto_object(tmp_path):
    GCC_X86.build(tmp_path, "-flto", "-ffat-lto-objects")
    portable = Elf.load(view_of(tmp_path / "driver.o"))
    assert Elf.load(tmp_path / "driver.o")[".rela.gnu.debuglto_.debug_info"].size > 0
    assert portable[".rela.gnu.debuglto_.debug_info"].size == 0


@pytest.mark.parametrize("flag", ["-flto", "-flto=thin"])
def test_clang_lto(flag, tmp_path):
    prove(CLANG_X86, CLANG_X86.build(tmp_path, flag))


def test_none_relocations_are_dropped_wherever_they_point(plain, tmp_path):
    elf = Elf.load(plain)
    none = [Relocation(offset, 0, 0) for offset in (0, 9, 10**6)]
    elf[".rela.debug_info"].data += b"".join(elf.encode(entry, True) for entry in none)
    padded = elf.save(tmp_path / "padded.ko")
    assert counts(padded)["resolved"] == counts(plain)["resolved"] + len(none)
    assert portable_bytes(padded) == portable_bytes(plain)


def test_file_that_eu_strip_has_relocated(tmp_path):
    module, done = GCC_X86.build(tmp_path), tmp_path / "done.ko"
    run("eu-strip", "--reloc-debug-sections-only", module, "-o", done)
    assert Elf.load(done).debug_relocation_count() < Elf.load(module).debug_relocation_count()
    prove(GCC_X86, done, like=module)


def test_linked_view_is_its_own_view(plain):
    linked = view_of(plain, "linked")
    assert portable_bytes(linked) == linked.read_bytes()
    assert view_of(linked, "linked", {".text": 0x5000}).read_bytes() == linked.read_bytes()


@pytest.mark.parametrize("view", ["portable", "linked"])
def test_spent_relocations_of_a_linked_program_are_emptied_not_applied(view, tmp_path):
    (tmp_path / "main.c").write_text("int status = 42;\nint main(void) { return status; }\n")
    program = tmp_path / "program"
    run("gcc", "-g", "-Wl,--emit-relocs", tmp_path / "main.c", "-o", program)
    result = view_of(program, view)
    before, after = Elf.load(program), Elf.load(result)

    assert (before.debug_relocation_count() > 0, after.debug_relocation_count()) == (True, 0)
    assert after.debug_sections() == before.debug_sections()
    assert after.allocated() == before.allocated()
    result.chmod(0o755)
    assert run(result, check=False).returncode == 42
