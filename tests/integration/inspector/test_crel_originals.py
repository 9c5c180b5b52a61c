"""Questions that need the relocations of code refuse CREL, and name the view that answers them."""

import json

from tests.support.elf.elf_files import Elf
from tests.support.elf.modules import build_id_of
from tests.support.inspector.sframe import assemble
from tests.support.inspector.stacks import build_program, keep_only
from tests.support.inspector.symbolizer import SOURCES, clang, compile_objects, link
from tests.support.programs import relinfo
from tests.support.relocator.toolchains import view_of

CREL = 0x40000014
WITH_CREL = "-Wa,--crel,--allow-experimental-crel"


def answer_of_view(path, section, command, *flags, **options):
    """Asserts that the original is refused for the sake of `section`."""
    refusal = relinfo(*command, path, *flags, check=False, **options)
    # symbolize gives its reason with each address.
    said = refusal.stderr if refusal.returncode else refusal.stdout
    assert f"{section}: is in CREL form; use the output of `relinfo relocate`" in said
    return json.loads(relinfo(*command, view_of(path), *flags, **options).stdout)


def leb128(number):
    """Signed, which reads as unsigned too unless it is negative."""
    if -64 <= number < 64:
        return bytes([number & 0x7F])
    return bytes([number & 0x7F | 0x80]) + leb128(number >> 7)


def compacted(path, name, output):
    """Turns one RELA section into CREL, which GNU as cannot write."""
    elf = Elf.load(path)
    table, last = elf[name], (0, 0, 0, 0)
    entries = list(elf.layout("QIIq").iter_unpack(table.data))
    table.type, table.data = CREL, leb128(len(entries) << 3 | 4)
    for entry in entries:
        offset, type, symbol, addend = (new - old for new, old in zip(entry, last))
        table.data += b"".join(map(leb128, (offset << 3 | 7, symbol, type, addend)))
        last = entry
    return elf.save(output)


def test_sframe(tmp_path):
    plain = assemble(tmp_path)[0]
    compact = compacted(plain, ".rela.sframe", tmp_path / "compact.o")
    command = ["sframe", "--json", "--rows"]
    expected = json.loads(relinfo(*command, plain).stdout)["items"]
    assert expected
    assert answer_of_view(compact, ".rela.sframe", command)["items"] == expected


def test_powerpc_descriptors(tmp_path):
    [path] = compile_objects(tmp_path, WITH_CREL, compiler=clang("powerpc64"), sources=SOURCES[:1])
    answer = answer_of_view(
        path, ".crel.opd", ["symbolize", "--json"], "--section=.text:0x1000", "0x1004"
    )
    [result] = answer["results"]
    assert (result["symbol"], result["symbol_offset"]) == (result["frames"][-1]["function"], 4)


def test_eh_frame(tmp_path):
    program = build_program(tmp_path, "x86_64", "eh_frame", [WITH_CREL])
    module = link(tmp_path / "chain.ko", program.objects, "-r")
    keep_only("eh_frame", module)
    text = Elf.load(program.path)[".text"].address
    sample = program.probe("leaf_with_frame")
    request = sample.request({"build_id": build_id_of(module), "sections": {".text": hex(text)}})
    answer = answer_of_view(
        module, ".crel.eh_frame", ["unwind", "--json", "-"], input=json.dumps(request)
    )
    assert [result["symbol"] for result in answer["results"]] == sample.chain
