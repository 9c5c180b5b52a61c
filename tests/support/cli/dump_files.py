"""Writes memory as an ELF core or a kdump file, and a log as printk's buffers hold it."""

import ctypes
import struct
import zlib

import zstandard

PAGE = 4096
MACHINES = {"x86_64": 62, "aarch64": 183, "riscv64": 243}


def note(name, kind, data):
    def padded(part):
        return part + bytes(-len(part) % 4)

    name = name.encode() + b"\0"
    return struct.pack("<3I", len(name), len(data), kind) + padded(name) + padded(data)


def prstatus(cpu, pid, pc, sp, fp):
    slots = {16: pc, 19: sp, 4: fp} if cpu == "x86_64" else {32: pc, 31: sp, 29: fp}
    count = 27 if cpu == "x86_64" else 34
    registers = struct.pack(f"<{count}Q", *(slots.get(number, 0) for number in range(count)))
    return note("CORE", 1, struct.pack("<32xI76x", pid) + registers + bytes(8))


def elf_core(cpu, notes, segments):
    """Each segment is a physical address, a virtual one, and bytes; or a size that is left out."""
    offset = 64 + 56 * (1 + len(segments))
    parts = [struct.pack("<4s3B9xHHI3QI6H", b"\x7fELF", 2, 1, 1, 4, MACHINES[cpu], 1, 0, 64, 0, 0,
                         64, 56, 1 + len(segments), 0, 0, 0),
             struct.pack("<2I6Q", 4, 0, offset, 0, 0, len(notes), len(notes), 0)]
    contents = [notes]
    for physical, virtual, data in segments:
        offset += len(contents[-1])
        contents.append(b"" if isinstance(data, int) else data)
        size = len(contents[-1])
        parts.append(struct.pack("<2I6Q", 1, 7, offset, virtual, physical, size,
                                 data if isinstance(data, int) else size, 0))
    return b"".join(parts + contents)


def _lzo(page):
    out, size = ctypes.create_string_buffer(2 * len(page)), ctypes.c_size_t()
    ctypes.CDLL("liblzo2.so.2").lzo1x_1_compress(
        page, ctypes.c_size_t(len(page)), out, ctypes.byref(size),
        ctypes.create_string_buffer(1 << 18))
    return out.raw[:size.value]


def _snappy(page):
    out, size = ctypes.create_string_buffer(2 * len(page)), ctypes.c_size_t(2 * len(page))
    ctypes.CDLL("libsnappy.so.1").snappy_compress(
        page, ctypes.c_size_t(len(page)), out, ctypes.byref(size))
    return out.raw[:size.value]


COMPRESSORS = {"plain": (0, bytes), "zlib": (1, zlib.compress), "lzo": (2, _lzo),
               "snappy": (4, _snappy), "zstd": (0x20, zstandard.compress)}


def kdump_file(machine, notes, memory, compression="zlib", left_out=(), block=PAGE, release=""):
    """As makedumpfile's IMPLEMENTATION has it. QEMU gives no `release`, and no name of a system."""
    flag, compress = COMPRESSORS[compression]
    memory = bytes(memory) + bytes(-len(memory) % block)
    frames = range(len(memory) // block)
    kept = [frame for frame in frames if frame * block not in left_out]
    names = ["Linux", "host", release, "#1"] if release else [""] * 4
    utsname = b"".join(name.encode().ljust(65, b"\0") for name in [*names, machine, ""])
    note_blocks = -(-(104 + len(notes)) // block)
    header = struct.pack("<8sI390s22x10I", b"KDUMP   ", 6, utsname, flag, block, note_blocks, 2,
                         len(frames), 0, 0, 0, 0, 3)
    subheader = struct.pack("<Q2I11Q", 0, 1, 0, 0, 0, 0, 0, block + 104, len(notes), 0, 0, 0, 0,
                            len(frames))
    head = header.ljust(block, b"\0") + (subheader + notes).ljust(note_blocks * block, b"\0")
    for bits in frames, kept:
        head += sum(1 << frame for frame in bits).to_bytes(block, "little")
    zeros = len(head) + 24 * len(kept)
    descriptors, data = b"", bytes(block)
    for frame in kept:
        page = memory[frame * block:][:block]
        packed = compress(page) if any(page) else b""
        row = (zeros + len(data), len(packed), flag) if packed else (zeros, block, 0)
        descriptors += struct.pack("<Q2I8x", *row)
        data += packed
    return head + descriptors + data


def flattened(file):
    """The first record comes last, as a header's last form does."""
    starts = [*range(100, len(file), 3000), 0]
    records = (file[start:start + (3000 if start else 100)] for start in starts)
    return (struct.pack(">16s2Q", b"makedumpfile", 1, 1).ljust(4096, b"\0")
            + b"".join(struct.pack(">2Q", start, len(data)) + data
                       for start, data in zip(starts, records))
            + b"\xff" * 16)


def log_text(lines):
    return "".join(f"[    0.{tick:06}] {part}\n"
                   for tick, line in enumerate(lines) for part in line.split("\n"))


def printk_rings(address, lines, fits_exactly=False):
    """The bytes for that address, and VMCOREINFO. Ids and text both wrap, as in Linux 5.10."""
    count_bits, size_bits, first_id = 5, 12, (1 << 62) - 3
    position = (1 << 64) - (8 + len(lines[0]) + -len(lines[0]) % 8 if fits_exactly else 96)
    descs, infos, data = 128, 128 + 32 * 24, 2048
    memory = bytearray(data + (1 << size_bits))
    for tick, line in enumerate(lines):
        text, number = line.encode(), (first_id + tick) % (1 << 62)
        size, begin = 8 + len(text) + -len(text) % 8, position
        if text and (position % 4096) + size >= 4096 + fits_exactly:
            position += 4096 - position % 4096
        if text:
            struct.pack_into(f"<Q{len(text)}s", memory, data + position % 4096, number, text)
            position = (position + size) % (1 << 64)
        block = (begin, position) if text else (3, 3)
        struct.pack_into("<3Q", memory, descs + number % 32 * 24, 2 << 62 | number, *block)
        struct.pack_into("<QQH", memory, infos + number % 32 * 24, tick, tick * 1000,
                         len(text))
    struct.pack_into("<9Q", memory, 0, address + 8, count_bits, address + descs, address + infos,
                     number, first_id, 0, size_bits, address + data)
    offsets = """printk_ringbuffer.desc_ring=0 printk_ringbuffer.text_data_ring=48
        prb_desc_ring.count_bits=0 prb_desc_ring.descs=8 prb_desc_ring.infos=16
        prb_desc_ring.head_id=24 prb_desc_ring.tail_id=32 prb_desc.state_var=0
        prb_desc.text_blk_lpos=8 prb_data_blk_lpos.begin=0 prb_data_blk_lpos.next=8
        printk_info.ts_nsec=8 printk_info.text_len=16 prb_data_ring.size_bits=0
        prb_data_ring.data=8"""
    return memory, {
        "SYMBOL(prb)": f"{address:x}", "SIZE(prb_desc)": 24, "SIZE(printk_info)": 24,
        **{f"OFFSET({name})": at for name, at in (item.split("=") for item in offsets.split())},
    }


def printk_records(address, lines, name="printk_log"):
    """The same for Linux 3.5 to 5.9. The buffer ends after the first record."""
    def record(tick, text):
        size = 16 + len(text) + -len(text) % 8
        return struct.pack("<QHH4x", tick * 1000, size, len(text)) + text.ljust(size - 16)

    first, *rest = (record(tick, line.encode()) for tick, line in enumerate(lines))
    rest = b"".join(rest)
    head = struct.pack("<4Q", address + 32, 4096, 3072, len(rest))
    names = ["log_buf", "log_buf_len", "log_first_idx", "log_next_idx"]
    return head + (rest.ljust(3072, b"\0") + first).ljust(4096, b"\0"), {
        **{f"SYMBOL({each})": f"{address + 8 * index:x}" for index, each in enumerate(names)},
        f"SIZE({name})": 16, f"OFFSET({name}.ts_nsec)": 0, f"OFFSET({name}.len)": 8,
        f"OFFSET({name}.text_len)": 10,
    }
