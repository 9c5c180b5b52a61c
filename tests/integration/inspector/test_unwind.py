"""Unwinding real stacks, whose true call chains the program's source gives."""

import base64
import io
import json
import re
from dataclasses import replace

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.elf.modules import build_id_of
from tests.support.inspector.sframe import patch_section
from tests.support.inspector.stacks import CPUS, SOURCES, build_program, keep_only
from tests.support.programs import relinfo, run
from tests.support.server.openapi import check_answer

POWER = ["powerpc64", "powerpc64le"]
GCC = ("gcc",)


class Bench:
    """Builds each program once, and serves it."""

    def __init__(self, tmp_path_factory, serve):
        self.folders = tmp_path_factory
        self.served = tmp_path_factory.mktemp("served")
        self.server = serve("--rescan-time=0", self.served)
        self.programs = {}

    def add(self, path):
        (self.served / build_id_of(path)).write_bytes(path.read_bytes())
        self.server.rescan()

    def program(self, cpu, method, *flags, compiler=None):
        key = (cpu, method, flags, compiler or (GCC if method in ("sframe", "all") else None))
        if key not in self.programs:
            self.programs[key] = build_program(self.folders.mktemp("p"), *key)
            self.add(self.programs[key].path)
        return self.programs[key]

    def post(self, request):
        return self.server.request("POST", "/api/v1/unwind", json.dumps(request).encode())

    def unwind(self, sample, placement):
        return self.server.api("/unwind", sample.request(placement))

    def check(self, samples, placement, method, rescue=None):
        """Each sample must give its true chain, by `method`, with help from `rescue` at most."""
        for sample in samples:
            answer = self.post(sample.request(placement)).json()
            where = f"at {sample.registers['pc']:#x}: {answer}"
            assert chain_of(answer) == sample.chain, where
            assert methods_of(answer) - {rescue} == {method}, where
        check_answer("post", "/unwind", answer)


@pytest.fixture(scope="module")
def bench(tmp_path_factory, serve_shared):
    return Bench(tmp_path_factory, serve_shared)


def chain_of(answer):
    return [result.get("symbol") for result in answer["results"]]


def methods_of(answer):
    return {result["method"] for result in answer["results"][1:]}


def doubts_of(answer):
    return [number for number, result in enumerate(answer["results"]) if result["uncertain"]]


def unwind_locally(request, *files, flags=()):
    output = relinfo("unwind", "--json", *flags, "-", *files, input=json.dumps(request)).stdout
    check_answer("post", "/unwind", json.loads(output))
    return json.loads(output)


FALLBACKS = [(cpu, "back_chain" if cpu in (*POWER, "s390x") else "frame_pointer") for cpu in CPUS]
TABLES = [("x86_64", "sframe")] + [
    (cpu, method) for cpu in CPUS for method in ("eh_frame", "debug_frame")
]


def can_tell(cpu, method, function):
    if (cpu, method) == ("s390x", "back_chain"):
        return function not in ("leaf_with_frame", "huge_frame")
    if function != "returns_early":
        return True
    # Clang's tables need not be exact on a path that makes no call.
    return method in ("sframe", "back_chain") or (method == "frame_pointer" and cpu != "x86_64")


@pytest.mark.parametrize("cpu, method", TABLES + FALLBACKS)
def test_each_method_alone_gives_the_true_chain(bench, cpu, method):
    program = bench.program(cpu, method)
    probes = [probe for probe in program.probes if can_tell(cpu, method, probe.function)]
    assert len(probes) >= 5
    bench.check(probes, program.placement, method)


# Clang's tables for the other CPUs are not exact within prologues and epilogues.
@pytest.mark.parametrize("cpu, method, flags", [
    ("x86_64", "sframe", ()),
    ("x86_64", "eh_frame", ()),
    ("aarch64", "eh_frame", ()),
    ("powerpc64", "back_chain", ()),
    ("powerpc64le", "back_chain", ()),
    ("powerpc64le", "back_chain", ("-O0",)),
])
def test_chain_is_true_at_every_instruction(bench, cpu, method, flags):
    program = bench.program(cpu, method, *flags)
    assert len(program.samples) > 50
    bench.check(program.samples, program.placement, method)


def test_frame_pointer_is_right_or_in_doubt_at_every_instruction(bench):
    program = bench.program("x86_64", "frame_pointer")
    answers = [(s, bench.post(s.request(program.placement)).json()) for s in program.samples]
    certain = [(sample, answer) for sample, answer in answers if not doubts_of(answer)]
    assert len(certain) > len(answers) * 3 / 4
    assert [chain_of(answer) for _, answer in certain] == [sample.chain for sample, _ in certain]


@pytest.mark.parametrize("cpu", POWER)
@pytest.mark.parametrize("function, has_frame, link_leads_to", [
    ("leaf_without_frame", False, "caller"),
    ("leaf_with_frame", True, "caller"),
    ("has_called", True, "itself"),
])
def test_ppc64_code_tells_where_the_return_address_is(
    bench, cpu, function, has_frame, link_leads_to
):
    program = bench.program(cpu, "back_chain")
    sample = program.probe(function)
    answer = bench.unwind(sample, program.placement)
    first, second = answer["results"][:2]
    assert (chain_of(answer), doubts_of(answer), answer["end"]) == (sample.chain, [], "outermost")
    assert (first["sp"] != second["sp"]) == has_frame
    assert (second["address"] == hex(sample.registers["lr"])) == (link_leads_to == "caller")


@pytest.mark.parametrize("function", ["leaf_without_frame", "has_called"])
def test_ppc64_without_code_doubts_one_frame(bench, tmp_path, function):
    program = bench.program("powerpc64", "back_chain")
    run("llvm-objcopy-19", "--only-keep-debug", program.path, tmp_path / "chain.debug")
    sample = program.probe(function)
    answer = unwind_locally(sample.request(program.placement), tmp_path / "chain.debug")
    assert (chain_of(answer), doubts_of(answer)) == (sample.chain, [1])


def test_s390x_back_chain_doubts_the_caller_of_a_leaf(bench):
    program = bench.program("s390x", "back_chain")
    answer = bench.unwind(program.probe("leaf_with_frame"), program.placement)
    assert (chain_of(answer)[1], doubts_of(answer)) == ("has_called", [1])


def test_s390x_back_chain_is_found_in_packed_stacks(bench):
    program = bench.program("s390x", "back_chain", "-mpacked-stack", "-msoft-float")
    bench.check([program.probe("has_called")], program.placement, "back_chain")


@pytest.mark.parametrize("method, key", [
    ("eh_frame", "pac-ret"), ("debug_frame", "pac-ret+b-key"), ("frame_pointer", "pac-ret"),
])
def test_signed_return_addresses_are_stripped(bench, method, key):
    program = bench.program("aarch64", method, f"-mbranch-protection={key}")
    assert any(sample.registers["lr"] >> 48 for sample in program.samples)
    probes = [probe for probe in program.probes if can_tell("aarch64", method, probe.function)]
    bench.check(probes, program.placement, method)


def test_sframe_goes_first_and_cfi_fills_its_gaps(bench):
    program = bench.program("x86_64", "all")
    answer = bench.unwind(program.probe("has_called"), program.placement)
    assert methods_of(answer) == {"sframe"}
    assert (answer["end"], answer["end_detail"]) == ("outermost", "eh_frame shows no caller")


def test_frames_have_inlined_callers_and_the_lines_of_their_calls(bench):
    program = bench.program("x86_64", "eh_frame")
    results = bench.unwind(program.probe("has_called"), program.placement)["results"]
    lines = (SOURCES / "chain.c").read_text().splitlines()
    calls = [(f["function"], lines[f["line"] - 1]) for r in results[1:4] for f in r["frames"]]
    assert [name for name, _ in calls] == ["returns_early", "inlined", "sized_at_run_time", "run"]
    for callee, (_, line) in zip(["has_called", *(name for name, _ in calls)], calls):
        assert f"{callee}(" in line


@pytest.mark.parametrize("cpu, method", [case for case in TABLES if case[0] != "riscv32"])
def test_module_is_unwound_where_its_sections_are(bench, tmp_path, cpu, method):
    program, module = bench.program(cpu, method), tmp_path / "chain.ko"
    run("ld.lld-19", "-r", "--build-id=sha1", *program.objects, "-o", module)
    keep_only(method, module)
    with open(program.path, "rb") as file:
        text = ELFFile(file).get_section_by_name(".text")["sh_addr"]
    sample = program.probe("leaf_with_frame")
    placement = {"build_id": build_id_of(module), "sections": {".text": hex(text)}}
    answer = unwind_locally(sample.request(placement), module)
    assert (chain_of(answer), methods_of(answer)) == (sample.chain, {method})


def test_an_inactive_section_is_no_table(bench, tmp_path):
    """Its header keeps its name, and a size far beyond the file."""
    program, module = bench.program("x86_64", "eh_frame"), tmp_path / "chain.ko"
    run("ld.lld-19", "-r", "--build-id=sha1", *program.objects, "-o", module)
    data = bytearray(module.read_bytes())
    elf = ELFFile(io.BytesIO(data))
    header = elf["e_shoff"] + 64 * elf.get_section_index(".eh_frame")
    data[header + 4:header + 8] = bytes(4)
    data[header + 32:header + 40] = (1 << 30).to_bytes(8, "little")
    module.write_bytes(data)
    with open(program.path, "rb") as file:
        text = ELFFile(file).get_section_by_name(".text")["sh_addr"]
    placement = {"build_id": build_id_of(module), "sections": {".text": hex(text)}}
    answer = unwind_locally(program.probe("leaf_with_frame").request(placement), module)
    assert chain_of(answer)[0] == "leaf_with_frame" and "eh_frame" not in methods_of(answer)


def test_stack_goes_through_a_signal_and_the_c_library(tmp_path):
    run("gcc", "-O2", "-g", "-fcf-protection=none", SOURCES / "signal.c", "-o", tmp_path / "signal")
    registers, stack, maps = run(tmp_path / "signal").stdout.split("\n", 2)
    bases = {path: base for base, path in re.findall(r"^(\w+)-\S+ \S+ 0+ .* (/.*)", maps, re.M)}
    pc, sp, fp = registers.split()
    answer = unwind_locally({
        "modules": [{"build_id": build_id_of(path), "base": base} for path, base in bases.items()],
        "registers": {"pc": pc, "sp": sp, "fp": fp},
        "stack": {"address": sp, "data": base64.b64encode(bytes.fromhex(stack)).decode()},
    }, *bases)
    own = [result["symbol"] for result in answer["results"] if result["module"] == "signal"]
    assert (own, answer["end"]) == (["handler", "faults", "main", "_start"], "outermost")
    assert answer["results"][2]["symbol_offset"] == 0


@pytest.mark.parametrize("cpu, method", [("x86_64", "sframe"), ("s390x", "eh_frame"),
                                         ("aarch64", "frame_pointer"), ("powerpc64", "back_chain")])
def test_cut_off_stack_gives_the_frames_so_far(bench, cpu, method):
    program = bench.program(cpu, method)
    sample = program.probe("has_called")
    lengths = set()
    for size in range(0, len(sample.stack), 12):
        answer = bench.post(replace(sample, stack=sample.stack[:size]).request(program.placement))
        found = chain_of(answer.json())
        assert found == sample.chain[:len(found)]
        assert found == sample.chain or answer.json()["end"] == "stack_cut_off"
        lengths.add(len(found))
    assert len(lengths) >= 3


@pytest.mark.parametrize("cpu, method, pointer", [
    ("x86_64", "frame_pointer", "fp"), ("powerpc64le", "back_chain", "sp"),
])
def test_stack_that_loops_ends(bench, cpu, method, pointer):
    program = bench.program(cpu, method)
    sample = program.probe("has_called")
    stack, link = bytearray(sample.stack), sample.registers[pointer]
    second = int.from_bytes(stack[link - sample.registers["sp"]:][:8], "little")
    offset = second - sample.registers["sp"]
    stack[offset:offset + 8] = link.to_bytes(8, "little")
    answer = bench.unwind(replace(sample, stack=bytes(stack)), program.placement)
    assert answer["end"] == "no_progress"
    assert chain_of(answer) == sample.chain[:len(answer["results"])]


def test_missing_register_is_named(bench):
    program = bench.program("aarch64", "eh_frame")
    sample = program.probe("leaf_without_frame")
    given = {name: sample.registers[name] for name in ("pc", "sp")}
    answer = bench.unwind(replace(sample, registers=given), program.placement)
    assert answer["end"] == "register_missing" and "register 30" in answer["end_detail"]

    by_number = {**given, "30": sample.registers["lr"], "29": sample.registers["fp"]}
    bench.check([replace(sample, registers=by_number)], program.placement, "eh_frame")


def test_frame_pointer_leads_out_of_code_that_no_file_holds(bench):
    program = bench.program("x86_64", "frame_pointer")
    sample = program.probe("has_called")
    moved = replace(sample, registers={**sample.registers, "pc": 0x7000_0000})
    answer = bench.unwind(moved, program.placement)
    assert "none of the modules" in answer["results"][0]["error"]
    assert chain_of(answer)[1:] == sample.chain[1:]


def test_max_frames_ends_the_walk(bench, serve):
    program = bench.program("x86_64", "eh_frame")
    sample = program.probe("has_called")
    request = sample.request(program.placement)
    answer = serve("--max-frames=2", program.path).api("/unwind", request)
    assert (chain_of(answer), answer["end"]) == (sample.chain[:2], "frame_limit")
    assert unwind_locally(request, program.path, flags=["--max-frames=2"]) == answer


def test_damaged_sframe_gets_422(bench, serve, tmp_path):
    program = bench.program("x86_64", "sframe")
    patch_section(program.path, tmp_path / "chain", ".sframe", {2: b"\x09"})
    request = json.dumps(program.probes[0].request(program.placement)).encode()
    response = serve(tmp_path).request("POST", "/api/v1/unwind", request)
    assert response.status == 422 and "offset 0x2" in response.json()["detail"]


@pytest.mark.parametrize("change, status, detail", [
    ({"registers": {"pc": "0x1"}}, 400, "registers.sp"),
    ({"registers": {"sp": "0x1"}}, 400, "registers.pc"),
    ({"registers": {"pc": "0x1", "sp": 16}}, 400, "registers.sp"),
    ({"registers": {"pc": "0x1", "sp": "0x1", "rax": "0x1"}}, 400, "registers.rax"),
    ({"registers": {"pc": "0x1", "sp": "0x1", "7": "0x2"}}, 400, "registers.7"),
    ({"stack": {"address": "0x1", "data": "AA*A"}}, 400, "stack.data"),
    ({"stack": {"address": "0x1", "data": "AAAAA"}}, 400, "stack.data"),
    ({"stack": {"data": ""}}, 400, "stack.address"),
    ({"stack": None}, 400, "stack"),
    ({"modules": []}, 400, "modules"),
    ({"modules": [{"build_id": "abcd"}]}, 404, "none of the modules"),
])
def test_bad_request_names_the_field(bench, change, status, detail):
    program = bench.program("x86_64", "eh_frame")
    response = bench.post({**program.probes[0].request(program.placement), **change})
    assert response.status == status
    assert response.json()["detail"].startswith(detail)


def test_other_cpus_are_refused_by_name(module):
    request = {
        "modules": [{"build_id": module("hexagon").build_id}],
        "registers": {"pc": "0", "sp": "0"},
        "stack": {"address": "0", "data": ""},
    }
    result = relinfo("unwind", "-", module("hexagon").full, input=json.dumps(request), check=False)
    assert result.returncode and "hexagon cannot be unwound" in result.stderr


def test_relinfo_prints_for_people(bench):
    program = bench.program("x86_64", "eh_frame")
    request = json.dumps(program.probe("stop").request(program.placement))
    output = relinfo("unwind", "-", program.path, input=request).stdout
    assert re.search(r"^#1  0x\w+ run\+0x\w+ \[chain\] \(eh_frame\)\n    run at .*chain.c:", output,
                     re.M)
    assert output.endswith("end: outermost: eh_frame shows no caller\n")


@pytest.mark.slow
@pytest.mark.parametrize("cpu, method, flags", [
    ("aarch64", "sframe", ()),
    ("aarch64", "sframe", ("-mbranch-protection=pac-ret",)),
    ("aarch64", "eh_frame", ()),
    ("s390x", "eh_frame", ()),
    ("riscv64", "eh_frame", ()),
    *(("powerpc64", method, (level, "-mabi=elfv2"))
      for method in ("eh_frame", "debug_frame", "back_chain") for level in ("-O0", "-O2")),
])
def test_gcc_code_is_unwound_at_every_instruction(bench, cpu, method, flags):
    program = bench.program(cpu, method, *flags, compiler=(f"{cpu}-linux-gnu-gcc",))
    # The samples lack the red zone, where ppc64's prologues save the frame pointer.
    rescue = "back_chain" if cpu == "powerpc64" and method != "back_chain" else None
    bench.check(program.samples, program.placement, method, rescue)


@pytest.mark.slow
@pytest.mark.parametrize("cpu", ["aarch64", "riscv64"])
def test_gcc_frame_records_are_followed(bench, cpu):
    program = bench.program(cpu, "frame_pointer", compiler=(f"{cpu}-linux-gnu-gcc",))
    bench.check(program.probes, program.placement, "frame_pointer")
