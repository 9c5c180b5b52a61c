import json


def result(number, **more):
    frame = {"function": "f", "file": "/src/linux/include/linux/a.h", "line": 2}
    return {
        "text": f" f+0x{number}/0x9 [m]", "log_line": number, "report": 0, "build_id": "aa",
        "address": f"0x{number}", "module": "m", "symbol": "f", "symbol_offset": number,
        "reliable": True, "return_address": False,
        "frames": [frame, {**frame, "file": "/src/linux/mm/a.c"}], **more,
    }


def stack(title, *results):
    return {"title": title, "comm": "a", "pid": 1, "cpu": 0, "log_line": 2,
            "segments": [{"mark": "IRQ", "results": results}]}


def write(folder):
    results = [
        result(1), result(2, reliable=False, warning="w"),
        result(3, frames=None, error="e", candidates=[result(4)]), result(5),
    ]
    variable = {"name": "p", "type": "int *", "register": "rax", "register_offset": -8,
                "text": "NULL", "function": "f"}
    oops = {
        "kind": "oops", "title": "Oops", "fatal": True, "pc_result": 0, "pid": 2, "comm": "b",
        "registers": {"rax": "0x8"}, "stacks": [stack(None, 0, 1, 2)], "code_note": "n",
        "panic": "p",
        "code": [{"offset": -1, "bytes": "90", "text": "nop", "uncertain": True},
                 {"offset": 0, "bytes": "c3", "text": None, "trapping": True}],
        "explanation": {"variables": [variable], "access": "*p", "candidates": ["a", "b"],
                        "direction": "read"},
    }
    tasks = {"kind": "sysrq", "stacks": [stack(f"state:{state}", 2) for state in "DSSRI"]}
    for number, reports in enumerate([[oops], [tasks], [tasks, oops, oops]]):
        answer = {"results": results, "reports": reports}
        (folder / f"seed-{number}").write_text(json.dumps(answer, indent=number or None))
