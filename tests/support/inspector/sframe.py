"""SFrame inputs, and other programs' readings of them."""

import csv
import re

from elftools.elf.elffile import ELFFile

from tests.support.programs import TOP, run

SAMPLES = TOP / "tests/fixtures/sframe"
SAMPLE_NAMES = sorted(path.name for path in SAMPLES.iterdir() if path.suffix in (".ko", ".so"))


def true_starts(name):
    with open(SAMPLES / "starts.tsv") as file:
        return [row for row in csv.DictReader(file, delimiter="\t") if row["file"] == name]


def _rule(word, fixed_ra):
    """One of readelf's columns, in the notation of a rule's `text`."""
    if word in ("u", "U", "f"):
        return fixed_ra
    if word.startswith("c"):
        return f"[cfa{word[1:]}]"
    if re.fullmatch(r"r\d+", word):
        return f"{word}+0"
    return word.replace("(", "[").replace(")", "]")


def parse_dump(text, machine):
    """For each function in `readelf --sframe`, its rows as (offset, cfa, fp, ra, signed)."""
    functions = []
    for block in text.split("func idx")[1:]:
        start = 0 if "STARTPC[m]" in block else int(re.search(r"pc = (\w+)", block)[1], 16)
        rows = []
        for address, rest in re.findall(r"^ +([0-9a-f]{16}) +(.*?) *$", block, re.M):
            rules = (None, None, None)
            if rest != "RA undefined":
                cfa, fp, ra = rest.replace("[s]", "").split()
                fixed_ra = "[cfa-8]" if machine == "x86_64" else None
                rules = (_rule(cfa, None), _rule(fp, None), _rule(ra, fixed_ra))
            rows.append((int(address, 16) - start, *rules, "[s]" in rest))
        functions.append(rows)
    return functions


def rows_of(function):
    """A function of our answer, in the form of parse_dump()."""
    return [
        (row["offset"], *(row[key] and row[key]["text"] for key in ("cfa", "fp", "ra")),
         row["ra_signed"])
        for row in function["rows"]
    ]


def assemble(folder, *flags, source=SAMPLES / "frames.c"):
    """Both parts of the sample source, as objects from this machine's `as --gsframe`."""
    objects = [folder / f"part{part}.o" for part in (1, 2)]
    for part, output in enumerate(objects, 1):
        run(
            "gcc", "-O2", "-g", "-fPIC", "-fasynchronous-unwind-tables", "-Wa,--gsframe",
            f"-DPART={part}", *flags, "-c", source, "-o", output,
        )
    return objects


def patch_section(path, output, name, changes):
    """Copies a file with bytes replaced, given by their offsets in a section."""
    data = bytearray(path.read_bytes())
    with open(path, "rb") as file:
        start = ELFFile(file).get_section_by_name(name)["sh_offset"]
    for offset, replacement in changes.items():
        data[start + offset:start + offset + len(replacement)] = replacement
    output.write_bytes(data)
    return output
