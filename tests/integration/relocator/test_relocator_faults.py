"""Broken and unknown input: a message that says where, a failing status, and no output."""

import struct
import zlib

import pytest

from tests.support.elf.elf_files import ABSOLUTE, ALLOC, COMPRESSED, NOBITS, Elf, Relocation
from tests.support.programs import relinfo
from tests.support.relocator.abis import ABIS
from tests.support.relocator.toolchains import view_of

# The symbols of make(), and some types.
STRING, CODE, DATA, HUGE, LOST = range(1, 6)
X86_32, X86_64, ARM_ABS16, MIPS_32, MIPS_SUB, SPARC_UA32 = 10, 1, 5, 2, 24, 23
RISCV_32, RISCV_ADD32, RISCV_SUB32, RISCV_SET_ULEB, RISCV_SUB_ULEB = 1, 35, 39, 60, 61
UNKNOWN = 200


def make(abi, relocations, data=bytes(16)):
    builder = ABIS[abi].builder()
    builder.symbol(builder.section(".debug_str", bytes(64)), 7)
    builder.symbol(builder.section(".text", bytes(16), flags=ALLOC), 4)
    builder.symbol(builder.section(".bss", type=NOBITS, size=8, flags=ALLOC, alignment=256))
    builder.symbol(ABSOLUTE, 0x80000000)
    builder.symbol(999)
    entries = [Relocation(*relocation) for relocation in relocations]
    builder.relocate(builder.section(".debug_info", data), entries)
    return builder.elf


@pytest.fixture
def refusal(tmp_path):
    """refusal(elf or bytes, *flags) is what relinfo says after the file's name."""

    def attempt(source, *flags):
        path = tmp_path / "bad.ko"
        path.write_bytes(source) if isinstance(source, bytes) else source.save(path)
        result = relinfo("relocate", *flags, path, "-o", tmp_path / "out", check=False)
        assert (result.returncode, list(tmp_path.iterdir())) == (1, [path])
        return result.stderr.split("bad.ko: ")[1].strip()

    return attempt


OUTSIDE = "the relocated field does not fit in the section"


@pytest.mark.parametrize("last", [True, False], ids=["last", "followed"])
@pytest.mark.parametrize(
    "relocations, message",
    [
        ([(13, X86_32, STRING)], f"0xd: {OUTSIDE}"),
        ([(2**64 - 3, X86_32, STRING)], f"0xfffffffffffffffd: {OUTSIDE}"),
        ([(4, X86_32, 77)], "0x4: symbol 77 does not exist"),
        ([(4, X86_32, LOST)], "0x4: symbol 5 is in section 999, which does not exist"),
        ([(4, X86_32, HUGE, 0x80000000)], "0x4: value 0x100000000 does not fit in 32 bits"),
        ([(0, X86_64, CODE), (4, X86_32, STRING)], "0x4: two relocated fields overlap"),
        ([(0, X86_32, STRING), (3, X86_32, STRING)], "0x3: two relocated fields overlap"),
    ],
)
def test_bad_relocation(refusal, relocations, message, last):
    rest = [] if last else [(2**64 - 1, 0, 0)]
    assert refusal(make("x86_64", relocations + rest)) == f".debug_info+{message}"


@pytest.mark.parametrize("data", [b"\x80\x80", b"\x80" * 16], ids=["cut-off", "too-long"])
def test_uleb128_without_an_end(refusal, data):
    elf = make("riscv64", [(0, RISCV_SET_ULEB, CODE), (0, RISCV_SUB_ULEB, CODE)], data)
    assert refusal(elf) == f".debug_info+0x0: {OUTSIDE}"


def test_uleb128_never_grows(refusal):
    elf = make("riscv64", [(0, RISCV_SET_ULEB, CODE, 128), (0, RISCV_SUB_ULEB, CODE)])
    assert refusal(elf) == ".debug_info+0x0: value 0x80 does not fit in 7 bits"


def test_rel_overflow_is_noticed(refusal):
    elf = make("arm", [(2, ARM_ABS16, HUGE)])
    assert refusal(elf) == ".debug_info+0x2: value 0x80000000 does not fit in 16 bits"


def test_rel_addend_may_be_negative(tmp_path):
    path = make("arm", [(0, ARM_ABS16, STRING)], struct.pack("<h", -3)).save(tmp_path / "a.o")
    assert Elf.load(view_of(path))[".debug_info"].data == struct.pack("<h", 4)


# A zstd frame of 16 zeros, in one RLE block, whose header asks for a window of 2 GiB.
HUGE_WINDOW = bytes.fromhex("28b52ffd 00 a8 830000 00")


def compress(elf, method=1, size=16, body=zlib.compress(bytes(16))):
    elf[".debug_info"].data = struct.pack("<I4xQQ", method, size, 1) + body
    elf[".debug_info"].flags |= COMPRESSED


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda elf: setattr(elf[".rela.debug_info"], "data", bytes(25)),
         ".rela.debug_info: ends in the middle of a relocation"),
        (lambda elf: setattr(elf[".rela.debug_info"], "link", 3),
         ".rela.debug_info: section 3 is not the symbol table"),
        (lambda elf: setattr(elf[".symtab"], "data", bytes(25)),
         ".symtab: ends in the middle of a symbol"),
        (lambda elf: compress(elf, method=9), ".debug_info: unknown compression type 9"),
        (lambda elf: compress(elf, size=17), ".debug_info: does not inflate to the 17 bytes"),
        (lambda elf: compress(elf, size=15), ".debug_info: does not inflate to the 15 bytes"),
        (lambda elf: compress(elf, size=2**60), "more than --max-section-size"),
        (lambda elf: compress(elf, method=2, body=HUGE_WINDOW), "requires too much memory"),
        (lambda elf: compress(elf, body=b"not zlib"), ".debug_info: "),
    ],
)
def test_bad_section(refusal, damage, message):
    elf = make("x86_64", [(0, X86_32, STRING)])
    damage(elf)
    assert message in refusal(elf)


def test_sections_that_share_bytes(refusal, tmp_path):
    elf = make("x86_64", [(0, X86_32, STRING)])
    data = bytearray(elf.save(tmp_path / "bad.ko").read_bytes())
    second_last_offset = len(data) - 2 * 64 + 24
    struct.pack_into("<Q", data, second_last_offset, elf[".symtab"].offset + 8)
    assert refusal(bytes(data)).startswith(".debug_info overlaps .symtab at file offset 0x")


@pytest.mark.parametrize("shared", ["bytes", "name"])
def test_sections_that_share_too_much(refusal, tmp_path, shared):
    builder = ABIS["x86_64"].builder()
    builder.section(*((".note", bytes(10000)) if shared == "bytes" else ("n" * 10000, b"")))
    data = bytearray(builder.elf.save(tmp_path / "bad.ko").read_bytes())
    data += data[-64:] * 100
    struct.pack_into("<H", data, 60, len(builder.elf.sections) + 100)
    assert refusal(bytes(data)) == "its sections, or their names, overlap many times over"


def test_every_truncation_is_refused(tmp_path):
    whole = make("mips-o32-big", [(0, MIPS_32, STRING)]).save(tmp_path / "whole").read_bytes()
    (tmp_path / "cut").mkdir()
    for size in range(len(whole)):
        (tmp_path / f"cut/{size}.ko").write_bytes(whole[:size])
    result = relinfo("relocate", tmp_path / "cut", "-o", tmp_path / "out", check=False)
    assert f"{len(whole)} of {len(whole)} files failed" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "abi, flag, message",
    [
        ("x86_64", "--section=.nothing:0", "the file has no section .nothing"),
        ("arm", "--base=0x100000000", "does not fit at 0x100000000 in a 32-bit address space"),
        ("x86_64", "--base=0xfffffffffffffff8", "section .text does not fit"),
        ("x86_64", "--base=0x100000000", ".debug_info+0x0: value 0x100000004 does not fit"),
    ],
)
def test_impossible_layout(refusal, abi, flag, message):
    elf = make(abi, [(0, ABIS[abi].types[0].number, CODE)])
    assert message in refusal(elf, "--view=linked", flag)


@pytest.mark.parametrize(
    "abi, unknown, name",
    [
        ("riscv64", [(4, RISCV_32, STRING), (4, UNKNOWN, CODE)], "riscv64 relocation type 200"),
        ("riscv64", [(4, RISCV_32, STRING), (4, RISCV_SUB_ULEB, STRING)],
         "riscv64 relocation type 61"),
        ("mips-n64-little", [(4, MIPS_SUB << 8 | MIPS_32, STRING)], "mips64 relocation type 6146"),
    ],
    ids=["unknown-type", "mixed-widths", "chained-types"],
)
def test_what_is_not_understood_stays_and_is_reported(refusal, abi, unknown, name, tmp_path):
    elf, message = make(abi, [(0, ABIS[abi].types[0].number, STRING), *unknown]), (
        f".debug_info+0x4: unsupported {name}"
    )
    assert refusal(elf, "--view=linked") == message

    result = relinfo("relocate", tmp_path / "bad.ko", "-o", tmp_path / "out")
    portable = Elf.load(tmp_path / "out")
    assert message in result.stderr
    assert portable[".debug_info"].data == b"\x07" + bytes(15)
    assert portable[".rela.debug_info"].data == elf[".rela.debug_info"].data[24:]


def test_unknown_cpu_keeps_the_original(refusal, tmp_path):
    elf = make("x86_64", [(0, X86_32, STRING)])
    elf.machine = 0x7777
    assert "unsupported machine-30583 relocation type 10" in refusal(elf, "--view=linked")
    relinfo("relocate", tmp_path / "bad.ko", "-o", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == (tmp_path / "bad.ko").read_bytes()


def test_sparc64_type_data_is_not_part_of_the_type(tmp_path):
    path = make("sparc64", [(1, 0x1234 << 8 | SPARC_UA32, STRING)]).save(tmp_path / "a.o")
    assert Elf.load(view_of(path))[".debug_info"].data[:5] == b"\0\0\0\0\x07"


def test_pair_across_two_sections_stays_whole(tmp_path):
    elf = make("riscv64", [(0, RISCV_ADD32, DATA), (0, RISCV_SUB32, CODE)])
    portable = view_of(elf.save(tmp_path / "a.o"))
    assert Elf.load(portable)[".rela.debug_info"].data == elf[".rela.debug_info"].data
    assert Elf.load(view_of(portable, "linked"))[".debug_info"].data[0] == 256 - 4


def test_prefill_never_touches_a_field_that_is_added_to(tmp_path):
    address, add, subtract = 2, 51, 56
    elf = make("loongarch64", [(0, address, DATA), (8, add, DATA), (8, subtract, CODE)])
    portable = Elf.load(view_of(elf.save(tmp_path / "a.o")))
    assert portable[".debug_info"].data == struct.pack("<QQ", 256, 0)
    assert portable.debug_relocation_count() == 3
