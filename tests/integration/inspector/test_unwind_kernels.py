"""Unwinding kernels' stacks. Each is unwound by a server's indexes, from files, and by rules."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.indexer.packages import make_deb
from tests.support.inspector.kernel_stacks import (
    DRIVER_FUNCTIONS, DRIVER_TEXT, IRQ, TASK, X86_FUNCTIONS, Orc, arm64_pt_regs, build_ko,
    build_vmlinux, loongarch_pt_regs, request_for, x86_pt_regs, x86_through_three_stacks,
)
from tests.support.inspector.sframe import patch_section
from tests.support.programs import relinfo, run

USER_PC, USER_SP = 0x40_1000, 0x7FFC_0000_0000
RECORD = ".cfi_def_cfa_offset 32; .cfi_offset 29, -32; .cfi_offset 30, -24"
ARM64_FUNCTIONS = {
    "leaf": "", "handler": RECORD, "worker": RECORD, "memcpy": None, "call_on_irq_stack": None,
    "el1h_64_irq": None, "el0t_64_sync": None, "return_to_handler": None, "ret_from_fork": None,
}
LOONGARCH_FUNCTIONS = {
    "leaf": Orc("call", "sp"),
    "saves": Orc("call", "sp", 16, fp=-16, ra=-8),
    "has_fp": Orc("call", "fp", fp=-16, ra=-8),
    "do_vint": Orc("call", "sp", 16, ra=-8),
    "handle_syscall": Orc("regs", "sp"),
}
FRAME_POINTER_FUNCTIONS = {
    "worker": ".cfi_def_cfa 6, 16; .cfi_offset 6, -16",
    "asm_exc_page_fault": None, "entry_SYSCALL_64": None,
}


def chain_of(answer):
    return " ".join(r.get("symbol", "?") + "*" * r["interrupted"] for r in answer["results"])


def methods_of(answer):
    return [result["method"] for result in answer["results"][1:]]


def unwind(request, *arguments):
    return json.loads(
        relinfo("unwind", "--json", "-", *arguments, input=json.dumps(request)).stdout
    )


class Kernels:
    """Its server has restarted with nothing of the files in its store but their indexes."""

    def __init__(self, folder, serve):
        self.folder = folder
        self.x86 = build_vmlinux(folder / "x86", "x86_64", X86_FUNCTIONS, "4.19")
        self.driver = build_ko(folder / "x86", "x86_64", DRIVER_FUNCTIONS, DRIVER_TEXT, "4.19")
        self.chained = build_vmlinux(folder / "chained", "x86_64", FRAME_POINTER_FUNCTIONS)
        self.arm64 = build_vmlinux(folder / "arm64", "aarch64", ARM64_FUNCTIONS)
        self.loongarch = build_vmlinux(
            folder / "loongarch", "loongarch64", LOONGARCH_FUNCTIONS, "loongarch", "6.9.0")
        self.loongarch_driver = build_ko(
            folder / "loongarch", "loongarch64", {"probe": LOONGARCH_FUNCTIONS["saves"]},
            0xFFFF_8000_0200_0000, "loongarch", "6.9.0")
        files = {f"/usr/lib/debug/{path.relative_to(folder)}": path for path in folder.glob("*/*")}
        first = serve("-U", make_deb(folder.with_suffix(".deb"), files))
        first.stop()
        entries = list(first.store.rglob("*.zst"))
        assert entries
        for entry in entries:
            entry.unlink()
        self.server = serve("-U", folder.with_suffix(".deb"), state=first.state)

    def answer(self, request):
        answer = self.server.api("/unwind", request)
        assert unwind(request, self.folder) == answer
        assert unwind(request, "--private", "--server", self.server.url) == answer
        assert not self.server.metrics().get("relinfod_extractions_total")
        return answer

    def walk(self, kernel, registers, ranges, **more):
        return self.answer(request_for([kernel], registers, ranges, **more))


@pytest.fixture(scope="module")
def kernels(tmp_path_factory, serve_shared):
    return Kernels(tmp_path_factory.mktemp("kernels"), serve_shared)


def test_orc_leads_through_exceptions_and_from_stack_to_stack(kernels):
    request, chain = x86_through_three_stacks(kernels.x86, kernels.driver)
    answer = kernels.answer(request)
    assert (chain_of(answer), answer["end"]) == (chain, "outermost")
    assert set(methods_of(answer)) == {"orc"}
    assert not any(result["uncertain"] for result in answer["results"])

    del request["memory"][1]
    answer = kernels.answer(request)
    assert answer["end"] == "stack_cut_off" and hex(TASK + 8) in answer["end_detail"]
    assert chain_of(answer) == " ".join(chain.split()[:5])


@pytest.mark.parametrize("version, release, header", [
    ("4.14", "4.14.0", None),
    ("6.3", "6.3.1", None),
    ("6.3", "5.14.0-362.el9", "6.3"),
    ("6.3", "5.14.0-362.el9", None),
    ("6.4", "6.12.0", "6.4"),
    ("6.4", "5.14.0-427.el9", None),
    ("6.4", "7.0.0", "unknown"),
    ("4.19", "6.4.0-rc0", None),
    ("7.1", "7.1.0", "7.1"),
    ("7.1", "6.12.0-300.el10", "unknown"),
])
def test_each_version_of_orc_is_told_and_read(tmp_path, version, release, header):
    kernel = build_vmlinux(tmp_path, "x86_64", X86_FUNCTIONS, version, release, header)
    driver = build_ko(tmp_path, "x86_64", DRIVER_FUNCTIONS, DRIVER_TEXT, version, release, header)
    request, chain = x86_through_three_stacks(kernel, driver)
    answer = unwind(request, tmp_path)
    assert (chain_of(answer), answer["end"]) == (chain, "outermost")


def test_orc_that_makes_no_sense_is_named_and_not_used(kernels, tmp_path):
    patch_section(kernels.x86.path, tmp_path / "vmlinux", ".orc_unwind", {0: b"\xff" * 120})
    request = request_for([kernels.x86], {"pc": kernels.x86.at("leaf"), "sp": TASK, "fp": 0},
                          {TASK: [kernels.x86.at("ret_from_fork")]})
    answer = unwind(request, tmp_path)
    assert (chain_of(answer), answer["end"]) == ("leaf*", "no_rule")
    assert "unknown version" in answer["results"][0]["warning"]


def test_orc_of_a_split_module_is_read_from_its_executable(kernels, serve, tmp_path):
    run("llvm-objcopy-19", "--only-keep-debug", kernels.driver.path, tmp_path / "driver.ko.debug")
    request, chain = x86_through_three_stacks(kernels.x86, kernels.driver)
    answer = unwind(request, kernels.x86.path, tmp_path)
    assert answer["end"] != "outermost" and "executable" in answer["results"][3]["warning"]

    run("llvm-strip-19", "--strip-debug", kernels.driver.path, "-o", tmp_path / "driver.ko")
    assert chain_of(serve(kernels.x86.path, tmp_path).api("/unwind", request)) == chain


@pytest.mark.parametrize("first, callers, chain, end", [
    ("__crash_kexec", [0, 0, 0, "ret_from_fork"], "__crash_kexec* ret_from_fork", "outermost"),
    ("leaf", ["error_entry"], "leaf* error_entry", "no_rule"),
    ("thunk", ["ret_from_fork"], "thunk*", "no_rule"),
    ("leaf", [0], "leaf*", "corrupt"),
    ("leaf", [0x4141_4141], "leaf* ?", "corrupt"),
    ("leaf", [".bss"], "leaf* ?", "corrupt"),
    ("leaf", ["asm_exc_page_fault", *[0] * 21], "leaf* asm_exc_page_fault", "corrupt"),
    ("leaf", ["entry_SYSCALL_64", *x86_pt_regs(USER_PC, USER_SP, user=True)],
     "leaf* entry_SYSCALL_64", "outermost"),
])
def test_stack_ends_with_the_true_reason(kernels, first, callers, chain, end):
    at = kernels.x86.at
    words = [at(word) if isinstance(word, str) else word for word in callers]
    answer = kernels.walk(kernels.x86, {"pc": at(first), "sp": TASK, "fp": 0}, {TASK: words})
    assert (chain_of(answer), answer["end"]) == (chain, end)


def test_blank_registers_at_the_top_of_a_stack_are_a_kernel_threads(kernels):
    sp = TASK - 168
    registers = {"pc": kernels.x86.at("asm_exc_page_fault"), "sp": sp}
    assert kernels.walk(kernels.x86, registers, {sp: [0] * 21})["end"] == "outermost"


def test_stacks_that_lead_to_each_other_end(kernels):
    entry = kernels.x86.at("asm_exc_page_fault")
    answer = kernels.walk(kernels.x86, {"pc": entry, "sp": TASK},
                          {TASK: x86_pt_regs(entry, IRQ), IRQ: x86_pt_regs(entry, TASK)})
    assert (len(answer["results"]), answer["end"]) == (2, "no_progress")


@pytest.mark.parametrize("target, uncertain", [(0, False), (USER_PC, True), (".bss", True)])
def test_call_through_a_bad_pointer_leads_to_its_caller(kernels, target, uncertain):
    at = kernels.x86.at
    words = [*x86_pt_regs(at(target) if target == ".bss" else target, TASK + 168),
             at("leaf"), at("ret_from_fork")]
    answer = kernels.walk(kernels.x86, {"pc": at("asm_exc_page_fault"), "sp": TASK}, {TASK: words})
    assert chain_of(answer) == "asm_exc_page_fault* ?* leaf ret_from_fork"
    assert (methods_of(answer)[1], answer["results"][2]["uncertain"]) == ("bad_call", uncertain)


def test_sleeping_task_starts_at_a_return_address(kernels):
    at = kernels.x86.at
    after_last_call = kernels.walk(kernels.x86, {"pc": at("pushes", 0), "sp": TASK},
                                   {TASK: [at("ret_from_fork")]}, interrupted=False)
    assert chain_of(after_last_call) == "leaf ret_from_fork"
    never_ran = kernels.walk(kernels.x86, {"pc": at("ret_from_fork", 0), "sp": TASK}, {TASK: []},
                             interrupted=False)
    assert (chain_of(never_ran), never_ran["end"]) == ("ret_from_fork", "outermost")


@pytest.mark.parametrize("trampoline, kind", [
    ("return_to_handler", "ftrace"), ("arch_rethook_trampoline", "kretprobe"),
])
def test_trampolines_are_marked(kernels, trampoline, kind):
    at = kernels.x86.at
    answer = kernels.walk(kernels.x86, {"pc": at("ftrace_caller"), "sp": TASK},
                          {TASK: [at("leaf"), at(trampoline, 0), at("ret_from_fork")]})
    assert (chain_of(answer), answer["end"]) == (f"ftrace_caller* leaf {trampoline}", "trampoline")
    assert [result.get("trampoline") for result in answer["results"]] == ["ftrace", None, kind]


def test_code_that_no_file_holds_is_left_by_its_frame_pointer(kernels):
    answer = kernels.walk(kernels.x86, {"pc": DRIVER_TEXT, "sp": TASK, "fp": TASK + 8},
                          {TASK: [0, 0, kernels.x86.at("ret_from_fork")]})
    assert (chain_of(answer), answer["results"][1]["uncertain"]) == ("?* ret_from_fork", True)


def test_odd_frame_pointer_leads_through_saved_registers(kernels):
    at = kernels.chained.at
    words = [TASK + 17, at("asm_exc_page_fault"),
             *x86_pt_regs(at("worker"), TASK + 184, bp=TASK + 184), 0, at("entry_SYSCALL_64")]
    answer = kernels.walk(kernels.chained, {"pc": at("worker"), "sp": TASK, "fp": TASK},
                          {TASK: words})
    assert chain_of(answer) == "worker* asm_exc_page_fault worker* entry_SYSCALL_64"
    assert (methods_of(answer)[1], answer["end"]) == ("pt_regs", "outermost")


ARM_TASK, ARM_IRQ = 0xFFFF_8000_0A00_0000, 0xFFFF_8000_0B00_0000


def signed(address):
    return address & ~(0x5A << 48)


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize("victim", ["leaf", "memcpy", None])
def test_arm64_goes_from_the_irq_stack_through_pt_regs(kernels, typed, victim):
    at, regs = kernels.arm64.at, ARM_TASK + 48
    below = regs + 336
    task = [
        ARM_TASK + 16, signed(at("handler")),
        regs + (296 if typed else 304), signed(at("el1h_64_irq")), 0, 0,
        *arm64_pt_regs(at(victim) if victim else 0, below, below, at("worker"), typed),
        below + 32, signed(at("el0t_64_sync")), 0, 0,
        0, 0, int(typed),
    ]
    irq = [ARM_TASK, signed(at("call_on_irq_stack")), 0, 0]
    answer = kernels.walk(kernels.arm64, {"pc": at("handler"), "sp": ARM_IRQ, "fp": ARM_IRQ},
                          {ARM_IRQ: irq, ARM_TASK: task})
    assert chain_of(answer) == (
        f"handler* call_on_irq_stack handler el1h_64_irq {victim or '?'}* worker el0t_64_sync")
    assert (methods_of(answer)[3], answer["end"]) == ("pt_regs", "outermost")
    assert not any(result["uncertain"] for result in answer["results"])


@pytest.mark.parametrize("caller, is_end", [
    ("ret_from_fork", True), ("el1h_64_irq", False), ("memcpy", False),
])
def test_arm64_record_of_zeros_is_the_end_only_where_one_belongs(kernels, caller, is_end):
    at = kernels.arm64.at
    answer = kernels.walk(kernels.arm64, {"pc": at("worker"), "sp": ARM_TASK, "fp": ARM_TASK},
                          {ARM_TASK: [ARM_TASK + 32, at(caller), 0, 0, 0, 0, 0]}, interrupted=False)
    assert (chain_of(answer), answer["end"] == "outermost") == (f"worker {caller}", is_end)


def test_arm64_entry_code_that_has_saved_nothing_yet_doubts_its_caller(kernels):
    at = kernels.arm64.at
    registers = {"pc": at("el1h_64_irq", 0), "sp": ARM_TASK, "fp": ARM_TASK, "lr": at("worker")}
    answer = kernels.walk(kernels.arm64, registers, {ARM_TASK: [0, at("ret_from_fork")]})
    assert chain_of(answer) == "el1h_64_irq* worker ret_from_fork"
    assert answer["results"][1]["uncertain"]


def test_arm64_chain_goes_on_after_a_trampoline(kernels):
    at = kernels.arm64.at
    words = [ARM_TASK + 32, at("return_to_handler", 0), 0, 0, 0, at("ret_from_fork")]
    answer = kernels.walk(kernels.arm64, {"pc": at("worker"), "sp": ARM_TASK, "fp": ARM_TASK},
                          {ARM_TASK: words})
    assert chain_of(answer) == "worker* return_to_handler ret_from_fork"
    assert answer["results"][1]["trampoline"] == "ftrace"


def test_loongarch_goes_through_copied_handlers_and_the_irq_stack(kernels):
    kernel, driver = kernels.loongarch, kernels.loongarch_driver
    at, task, top = kernel.at, 0x9000_0001_0000_0000, 0x9000_0001_0010_4000 - 16
    irq = top - 16 - 320 - 16
    on_irq = [0, at(".bss"), *loongarch_pt_regs(at("leaf", 0), top - 16, ra=driver.at("probe")),
              0, at("do_vint"), task]
    on_task = [*loongarch_pt_regs(at("has_fp"), task + 320, fp=task + 352), 0, 0,
               0, at("handle_syscall"), *loongarch_pt_regs(USER_PC, USER_SP, user=True)]
    answer = kernels.answer(request_for(
        [kernel, driver], {"pc": at("saves"), "sp": irq}, {irq: on_irq, task: on_task}))
    assert chain_of(answer) == "saves* ? leaf* probe do_vint has_fp* handle_syscall"
    assert answer["end"] == "outermost" and hex(USER_PC) in answer["end_detail"]


def test_rules_are_those_of_the_table(kernels):
    at = kernels.x86.at
    answer = kernels.server.api("/unwind/rules", {
        "modules": [kernels.x86.placement],
        "pcs": [hex(at("has_fp", 0)), "0x1"],
        "returns": [hex(at("has_fp", 0)), hex(at("sysvec_timer"))],
    })
    own, outside, before, switching = (result["unwind"] for result in answer["results"])
    assert (own["cfa"], outside) == ({"register": 6, "offset": 16, "indirect": False}, None)
    assert (before["cfa"]["offset"], before["fp"]) == (24, {"offset": -16, "indirect": True})
    assert (switching["cfa"]["indirect"], switching["cfa_addend"]) == (True, 16)


@pytest.mark.parametrize("path, change, status, detail", [
    ("/rules", {"pcs": "0x1"}, 400, "pcs"),
    ("/rules", {"returns": ["0x1", 2]}, 400, "returns[1]"),
    ("/rules", {"pcs": ["0"] * 200_000}, 413, "pcs and returns"),
    ("", {"memory": {}}, 400, "memory"),
    ("", {"memory": [{"address": "0x1", "data": "*"}]}, 400, "memory[0].data"),
    ("", {"memory": [{"address": "0", "data": ""}] * 1025}, 413, "memory"),
    ("", {"interrupted": 1}, 400, "interrupted"),
])
def test_bad_request_names_the_field(kernels, path, change, status, detail):
    request = request_for([kernels.x86], {"pc": 0, "sp": 0}, {0: []})
    body = {**({"modules": request["modules"]} if path else request), **change}
    response = kernels.server.request("POST", f"/api/v1/unwind{path}", json.dumps(body).encode())
    assert response.status == status and response.json()["detail"].startswith(detail)


def test_local_module_and_served_kernel_are_unwound_together(kernels, serve):
    request, chain = x86_through_three_stacks(kernels.x86, kernels.driver)
    url = serve(kernels.x86.path).url
    assert chain_of(unwind(request, "--private", "--server", url, kernels.driver.path)) == chain


def test_private_sends_only_the_addresses_of_frames(kernels):
    bodies = []

    class Recorder(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            answer = kernels.server.request("POST", self.path, bodies[-1]).body
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_):
            pass

    at = kernels.x86.at
    request = request_for([kernels.x86], {"pc": at("pushes"), "sp": TASK},
                          {TASK: [at("has_fp"), TASK, at("leaf"), at("leaf"), USER_PC]})
    with HTTPServer(("127.0.0.1", 0), Recorder) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        answer = unwind(request, "--private", "--server", f"http://127.0.0.1:{proxy.server_port}")
        proxy.shutdown()
    sent = [json.loads(body) for body in bodies]
    assert chain_of(answer) == "pushes* leaf leaf ?"
    assert {key for body in sent for key in body} == {"modules", "pcs", "returns"}
    assert [a for body in sent for a in body.get("pcs", []) + body.get("returns", [])] == [
        hex(at("pushes")), hex(at("leaf"))]
