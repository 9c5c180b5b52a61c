"""Random layouts and mixes of relocations, from fixed seeds, against a plain model."""

import random
from dataclasses import dataclass

import pytest

from tests.support.elf.elf_files import ABSOLUTE, ALLOC, COMMON, NOBITS, UNDEFINED, Elf, Relocation
from tests.support.relocator.abis import ABIS
from tests.support.relocator.toolchains import scatter, view_of

PREFILLED = ("arc", "csky", "hexagon", "loongarch", "microblaze", "openrisc", "parisc", "xtensa")
SEEDS = [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 12))]


@dataclass
class Symbol:
    number: int
    value: int
    section: str  # that of an allocated one; "" if the value is fixed; None if it is elsewhere


@dataclass
class Field:
    offset: int
    steps: list  # of (type, symbol, addend)

    def is_final(self):
        """Whether it has the same value wherever the sections are."""
        sections = [symbol.section for _, symbol, _ in self.steps]
        if self.steps[0][0].operation == "none" or all(name == "" for name in sections):
            return True
        return len(sections) == 2 and sections[0] == sections[1] and sections[0] is not None


def random_symbols(builder, chance):
    strings = builder.section(".debug_str", bytes(5000))
    homes = {strings: "", ABSOLUTE: "", UNDEFINED: None, COMMON: None}
    for number in range(chance.randint(1, 6)):
        header = {
            "flags": ALLOC, "alignment": 2 ** chance.randrange(8), "address": chance.randrange(999)
        }
        size, name = chance.randrange(1, 5000), f".part{number}"
        if chance.random() < 0.3:
            homes[builder.section(name, type=NOBITS, size=size, **header)] = name
        else:
            homes[builder.section(name, chance.randbytes(size), **header)] = name
    symbols = []
    for home in [*homes] * 3 + [strings] * 20:
        value = 0 if home == UNDEFINED else chance.randrange(5000)
        symbols.append(Symbol(builder.symbol(home, value), value, homes[home]))
    return symbols


def random_steps(abi, symbols, chance):
    subtractions = [type for type in abi.types if type.operation == "sub"]
    if subtractions and chance.random() < 0.5:
        minus = chance.choice(subtractions)
        plus = chance.choice(
            [t for t in abi.types if t.field == minus.field and t.operation in ("set", "add")]
        )
        start = chance.choice([symbol for symbol in symbols if symbol.section])
        # Only a sum may wrap around, so a narrow SET gets two places that are close.
        end = start if plus.operation == "set" and plus.bits < abi.bits else chance.choice(symbols)
        return [(plus, end, chance.randrange(30, 60)), (minus, start, chance.randrange(30))]
    symbol = chance.choice(symbols)
    bits = abi.bits if symbol.section else 32
    usable = [t for t in abi.types if t.operation in ("set", "add", "none") and t.bits >= bits]
    type = usable[0] if chance.random() < 0.7 else chance.choice(usable)
    return [(type, symbol, chance.randrange(5000))]


def generate(abi, chance, path):
    """Saves a file, and returns the fields of each debug section."""
    builder, fields = abi.builder(), {}
    symbols = random_symbols(builder, chance)
    for name in (".debug_info", ".debug_line", ".debug_frame"):
        data, fields[name] = b"", []
        for _ in range(chance.randint(1, 150)):
            data += chance.randbytes(chance.randrange(4))
            field = Field(len(data), random_steps(abi, symbols, chance))
            data += field.steps[0][0].write(chance.randrange(60), abi.byte_order)
            fields[name].append(field)
        if chance.random() < 0.5:
            chance.shuffle(fields[name])
        builder.relocate(builder.section(name, data), relocations_of(fields[name]))
    builder.save(path)
    return fields


def relocations_of(fields):
    return [
        Relocation(field.offset, type.number, symbol.number, addend)
        for field in fields
        for type, symbol, addend in field.steps
    ]


def model(abi, data, fields, addresses):
    data = bytearray(data)
    for field in fields:
        for type, symbol, addend in field.steps:
            span = slice(field.offset, field.offset + type.size)
            address = symbol.value + addresses.get(symbol.section, 0)
            value = 0 if symbol.section is None else address
            data[span] = abi.apply(type, data[span], value, addend)
    return bytes(data)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", ABIS)
def test_views_of_a_random_file(name, seed, tmp_path):
    abi, path = ABIS[name], tmp_path / "random.o"
    fields = generate(abi, random.Random(f"{name} {seed}"), path)
    addresses = scatter(path, seed)
    portable_path, linked_path = view_of(path), view_of(path, "linked", addresses)
    original, portable, linked = map(Elf.load, (path, portable_path, linked_path))

    for section, table in zip(fields, portable.relocation_tables(), strict=True):
        before = original[section].data
        final = [field for field in fields[section] if field.is_final()]
        kept = relocations_of(field for field in fields[section] if not field.is_final())
        assert linked[section].data == model(abi, before, fields[section], addresses)
        if name.startswith(("loongarch", "xtensa")):
            # A client adds these addends to the filled-in fields, and must get the same.
            addends = (addend for *_, addend in original.layout("AAA").iter_unpack(table.data))
            left = [
                Field(field.offset, [(*step[:2], next(addends)) for step in field.steps])
                for field in fields[section] if not field.is_final()
            ]
            kept = relocations_of(left)
            assert model(abi, portable[section].data, left, addresses) == linked[section].data
        assert table.data == b"".join(original.encode(entry, abi.rela) for entry in kept)
        if not name.startswith(PREFILLED):
            assert portable[section].data == model(abi, before, final, addresses)
    for section in original.allocated():
        assert (portable[section.name].data, portable[section.name].address) == (section.data, 0)
    assert view_of(portable_path).read_bytes() == portable_path.read_bytes()
    assert view_of(portable_path, "linked", addresses).read_bytes() == linked_path.read_bytes()
