from tests.fuzz import seeds_types


def write(folder):
    """The seeds of the DWARF reader, each followed by changes that add 0."""
    seeds_types.write(folder)
    for seed in [*folder.glob("seed-*"), folder / "big-endian", folder / "rust"]:
        seed.write_bytes(seed.read_bytes() + bytes(24))
