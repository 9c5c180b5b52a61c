"""Builds the fixtures in fixtures/addresses, and asks LLVM's tools about them."""

import json
import re

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from tests.support.elf.modules import clang_target
from tests.support.programs import BUILD, TOP, relinfo, run

FIXTURES = TOP / "tests/fixtures/addresses"
SOURCES = (FIXTURES / "driver.c", FIXTURES / "bus.c")
KERNEL_START = 0xFFFFFFFF81000000


def clang(cpu="x86_64"):
    return "clang-19", f"--target={clang_target(cpu)}"


def compile_objects(folder, *flags, compiler=clang(), sources=SOURCES):
    folder.mkdir(parents=True, exist_ok=True)
    common = ["-O2", "-g", "-ffreestanding", "-fno-asynchronous-unwind-tables"]
    run(*compiler, *common, *flags, "-c", *sources, cwd=folder)
    return [folder / f"{source.stem}.o" for source in sources]


def link(output, objects, *flags, linker="ld.lld-19"):
    run(linker, "--build-id=sha1", *flags, *objects, "-o", output)
    return output


def link_at(output, objects, sections, **options):
    """An executable with each of `sections` at its address."""
    script = output.with_suffix(".lds")
    rules = [f"{name} {address:#x} : {{ *({name}) }}" for name, address in sections.items()]
    rules.append(".note.gnu.build-id : { *(.note.gnu.build-id) }")
    script.write_text("SECTIONS { " + " ".join(rules) + " }")
    return link(output, objects, "-T", script, "--no-relax", "-e", "poll_device", **options)


def build_kernel(folder, *flags):
    objects = compile_objects(folder, "-DKERNEL", "-fno-pic", "-mcmodel=kernel", *flags)
    sections = {".text": KERNEL_START, ".init.text": KERNEL_START + 0x4000}
    return link_at(folder / "vmlinux", objects, sections)


def build_driver(folder, *flags, cpu="x86_64"):
    objects = compile_objects(folder, "-fno-pic", *flags, compiler=clang(cpu))
    return link(folder / "my-driver.ko", objects, "-r")


def code_addresses(path):
    """Every byte of code in a linked file."""
    with open(path, "rb") as file:
        return [
            section["sh_addr"] + offset
            for section in ELFFile(file).iter_sections()
            if section["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
            for offset in range(section["sh_size"])
        ]


def functions_named(path, name):
    """The address and size of each, in order."""
    rows = (line.split() for line in run("llvm-nm-19", "-nS", path).stdout.splitlines())
    return [(int(row[0], 16), int(row[1], 16)) for row in rows if row[-1] == name]


def return_offset(path, function):
    """The offset in `function` of what follows its first call, in x86 code."""
    [(start, size)] = functions_named(path, function)
    listing = run("llvm-objdump-19", f"--disassemble-symbols={function}", path).stdout
    address, code = re.search(r"^ *(\w+): ((?:\w\w )+)\s*call", listing, re.M).groups()
    return int(address, 16) + len(code.split()) - start


def marked(comment):
    """The file and line that end in that comment."""
    [place] = [
        (str(path), number)
        for path in FIXTURES.iterdir()
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if line.endswith(f"/* {comment} */")
    ]
    return place


def places(result):
    return [(frame["function"], frame["file"], frame["line"]) for frame in result["frames"]]


def compare_index(path, *flags):
    """Fails if the file's address index differs from it anywhere. Else "same" or "no index"."""
    companions = [value for flag, value in zip(flags, flags[1:]) if flag == "--with"]
    program = BUILD / "tests/support/inspector/compare_index"
    return run(program, path, *companions).stdout.split(":")[0]


def symbolize(path, addresses, *flags):
    """Every file that is asked about also has its address index checked."""
    text = "\n".join(map(hex, addresses))
    results = json.loads(relinfo("symbolize", "--json", path, *flags, input=text).stdout)["results"]
    verdict = compare_index(path, *flags)
    assert verdict == "no index" or not any("warning" in result for result in results)
    return results


def llvm_frames(path, addresses):
    output = run(
        "llvm-symbolizer-19", "--no-debuginfod", "--output-style=JSON", "--functions=short",
        f"--obj={path}", input="".join(f"{address:#x}\n" for address in addresses),
    ).stdout
    keys = ("FunctionName", "FileName", "Line", "Column")
    return [
        [tuple(frame[key] or None for key in keys) for frame in json.loads(line)["Symbol"]]
        for line in output.splitlines()
    ]


def assert_agrees_with_llvm(results, path, addresses):
    """`results` are for `addresses` of the linked file `path`, wherever it was placed."""
    expected = llvm_frames(path, addresses)
    assert len(results) == len(expected)
    assert any(len(frames) > 1 for frames in expected), "nothing was inlined"
    for result, frames in zip(results, expected):
        found = [
            (frame["function"], frame["file"], frame["line"], frame["column"])
            for frame in result.get("frames", [])
        ] or [(None,) * 4]
        # With --functions=short, LLVM does not fall back to the symbol table.
        if not frames[-1][0]:
            frames[-1] = (result.get("symbol"), *frames[-1][1:])
        assert found == frames, result
        assert "warning" not in result
