"""Runs inside gdb: lets faults.c make each of its faults, and prints what gdb sees there."""

import json
import re

import gdb


def register_of(symbol):
    """gdb tells a variable's register only when it refuses to give its address."""
    try:
        gdb.parse_and_eval(f"&{symbol.name}")
    except gdb.error as error:
        held = re.search(r"in register \$(\w+)", str(error))
        return held and held[1]


def known_variables(frame):
    """The name, type, value and register of each, in this frame and those it is inlined into."""
    frame.select()
    block, found = frame.block(), []
    while block:
        for symbol in block:
            try:
                value = symbol.value(frame)
                number = int(value) % 256 ** value.type.sizeof
            except gdb.error:
                continue
            found.append([symbol.name, str(value.type), number, register_of(symbol)])
        block = not block.function and block.superblock
    return found + (known_variables(frame.older()) if frame.type() == gdb.INLINE_FRAME else [])


def observe(number):
    frame = gdb.newest_frame()
    fault = gdb.parse_and_eval(f"faults[{number}]")
    block = gdb.block_for_pc(frame.pc())
    while not block.superblock.is_static:
        block = block.superblock
    registers = {}
    for register in frame.architecture().registers("general"):
        value = frame.read_register(register)
        try:
            registers[register.name] = int(value) % 256 ** value.type.sizeof
        except gdb.error:
            continue
    code = frame.architecture().disassemble(block.start, block.end - 1)
    read = gdb.selected_inferior().read_memory
    return {
        "function": block.function.name,
        "offset": frame.pc() - block.start,
        "size": block.end - block.start,
        "pc": frame.pc(),
        "address": int(fault["address"]),
        "registers": registers,
        "variables": known_variables(frame),
        "code": [
            [each["addr"] - block.start, bytes(read(each["addr"], each["length"])).hex()]
            for each in code
        ],
    }


def main():
    # 64-bit PowerPC finds its data from r12.
    kept = ["pc", "sp", *["r12"] * ("powerpc" in gdb.newest_frame().architecture().name())]
    start = {name: int(gdb.parse_and_eval(f"(long)${name}")) for name in kept}
    seen = []
    for number in range(int(gdb.parse_and_eval("sizeof faults / sizeof *faults"))):
        gdb.newest_frame().select()
        gdb.execute(f"set var next = {number}")
        for name, value in start.items():
            gdb.execute(f"set var ${name} = {value}")
        gdb.execute("signal 0", to_string=True)
        seen.append(observe(number))
    print("FAULTS", json.dumps(seen))
    gdb.execute("kill")


main()
