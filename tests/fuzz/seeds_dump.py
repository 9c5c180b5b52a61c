import struct

from tests.support.cli import dump_files

START = 2048


def memory(contents, numbers):
    lines = "".join(f"\n{key}={'0x' * key.startswith('SYMBOL')}{value}"
                    for key, value in numbers.items())
    return lines.encode().ljust(START, b"\0") + contents


def lists():
    """One module with one section, and one CPU with one task. Members that are not named are 0."""
    head, entry, note, name, pointer, one = (START + at for at in (0, 16, 96, 128, 160, 168))
    words = [entry, entry, head, head, entry, 1, name, note, entry + 64, entry + 64, head, head]
    contents = (struct.pack("<12Q", *words) + dump_files.note("GNU", 3, bytes(16))
                + b".note.gnu.build-id".ljust(32, b"\0") + struct.pack("<2Q", entry, 1))
    places = {"module.sect_attrs": 16, "module_sect_attrs.nsections": 24,
              "module_sect_attr.name": 32, "module_sect_attr.address": 40}
    return memory(contents + dump_files.prstatus("x86_64", 1, 1, 2, 3) + bytes(4), {
        "modules": head, "init_task": head, "runqueues": pointer, "nr_cpu_ids": one,
        "panic_cpu": one + 4, "crash_notes": pointer,
        **{member: offset << 8 | 8 for member, offset in places.items()},
    })


def write(folder):
    lines = ["first", "", "two\nlines", 100 * "x"]
    notes = dump_files.note("VMCOREINFO", 0, b"A=1\n")
    kdump = dump_files.kdump_file("x86_64", notes, b"x" * 5000)
    seeds = [
        memory(*dump_files.printk_rings(START, lines)),
        memory(*dump_files.printk_records(START, lines)),
        lists(), lists() + b"\0", kdump, dump_files.flattened(kdump),
        dump_files.elf_core("x86_64", notes, [(0, 0, b"x" * 64), (4096, 0, 4096)]),
    ]
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
