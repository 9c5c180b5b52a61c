import json
import tempfile
from pathlib import Path

from tests.support.inspector import kernel_stacks as kernels
from tests.support.inspector.stacks import CPUS, build_program
from tests.support.programs import run


def write_kernels(folder, scratch):
    def add(name, binary, request):
        request["modules"] = [{**binary.placement, "build_id": "00"}]
        run("llvm-strip-19", "--strip-debug", binary.path)
        (folder / name).write_bytes(json.dumps(request).encode() + b"\0" + binary.path.read_bytes())

    for version, header in ("4.19", None), ("6.3", None), ("6.4", "6.4"), ("7.1", "7.1"):
        functions = {**kernels.X86_FUNCTIONS, **kernels.DRIVER_FUNCTIONS}
        kernel = kernels.build_vmlinux(scratch, "x86_64", functions, version, header=header)
        add(f"orc-{version}", kernel, kernels.x86_through_three_stacks(kernel, kernel)[0])
    driver = kernels.build_ko(scratch, "x86_64", functions, kernels.DRIVER_TEXT, "6.4")
    places = [hex(driver.at("leaf")), hex(driver.at("tick"))]
    add("orc-module", driver, {"pcs": places, "returns": places})

    sp = kernels.TASK
    kernel = kernels.build_vmlinux(scratch, "aarch64", {"el1h_64_irq": None, "worker": None})
    words = kernels.arm64_pt_regs(kernel.at("worker"), sp + 336, sp + 336, 0, False)
    registers = {"pc": kernel.at("el1h_64_irq"), "sp": sp, "fp": sp + 304}
    add("arm64-kernel", kernel, kernels.request_for([], registers, {sp: words + [0, 0]}))

    functions = {"handle": kernels.Orc("regs", "sp"), "do_vint": kernels.Orc("call", "sp", 16)}
    kernel = kernels.build_vmlinux(scratch, "loongarch64", functions, "loongarch")
    words = kernels.loongarch_pt_regs(kernel.at("do_vint"), sp + 320, kernel.at(".bss"))
    registers = {"pc": kernel.at("handle"), "sp": sp}
    add("loongarch-kernel", kernel, kernels.request_for([], registers, {sp: words * 2}))


def write(folder):
    with tempfile.TemporaryDirectory() as scratch:
        write_kernels(folder, Path(scratch))
    cases = [(cpu, method, None) for cpu in CPUS for method in ("eh_frame", "frame_pointer")]
    for cpu, method, compiler in (*cases, ("x86_64", "sframe", ["gcc"])):
        with tempfile.TemporaryDirectory() as scratch:
            program = build_program(Path(scratch), cpu, method, compiler=compiler)
            run("llvm-strip-19", "--strip-debug", program.path)
            request = json.dumps(program.probe("has_called").request({"build_id": "00"}))
            (folder / f"{cpu}-{method}").write_bytes(
                request.encode() + b"\0" + program.path.read_bytes()
            )
