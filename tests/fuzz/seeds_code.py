import random


def write(folder):
    """One for each CPU and size of number."""
    chance = random.Random(1)
    for cpu in range(14):
        for unit in range(3):
            head = bytes([cpu, 0xC0 + unit, 12, 20])
            (folder / f"seed-{cpu}-{unit}").write_bytes(head + chance.randbytes(40))
