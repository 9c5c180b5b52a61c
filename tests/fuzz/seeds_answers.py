import json

FRAME = {"function": "f", "file": "a.c", "line": 1, "column": 2, "inlined": True}
RESULT = {"text": "f+0x1/0x2", "log_line": 1, "report": 0, "build_id": "ab"}
REPORT = {"log_line": 1, "pc_result": 0, "explanation": None, "code": [{"text": "ud2"}]}
MEMBER = {"declaration": "struct {...} a[2]", "offset": 8, "size": 8, "dimensions": [2]}
HOLES = {"holes": [{"offset": 1, "size": 7}], "bit_holes": [{"bit_offset": 3, "bit_size": 5}]}
ROW = {"offset": 1, "cfa": {"text": "sp+8"}}
RULE = {
    "table": "orc", "kind": "call", "role": None, "cfa": {"register": 7, "offset": 16},
    "ra": {"offset": -8, "indirect": True}, "function_start": "0x1", "function_end": "0x2",
}

SEEDS = [
    [{"results": [{"unwind": RULE}, {"unwind": {**RULE, "kind": "registers"}}, {"unwind": None}]}],
    [{"results": [{**RESULT, "error": "no"}], "reports": [REPORT]},
     {"results": [{**RESULT, "frames": [FRAME]}], "reports": [REPORT], "release": "6.1"}],
    [{"kind": "struct", "size": 16, "members": [{**MEMBER, "members": [MEMBER]}], **HOLES}],
    [{"kind": "enum", "enumerators": [{"name": "A", "literal": "1"}]}],
    [{"items": [{"name": "f", "kind": "base", "status": "added", "rows": [ROW]}], "next": "1"}],
    [{"from": {"size": 1}, "to": {"size": 2}, "moved": [{"name": "a", "from": MEMBER}]}],
    [{"versions": [5], "flags": ["sorted"], "sections": [{"name": ".a", "size": 1}]}],
    [{"detail": "ambiguous", "candidates": [{"build_id": "ab", "release": "6.1"}]}],
]


def write(folder):
    for number, answers in enumerate(SEEDS):
        (folder / f"seed-{number}").write_text("\0".join(map(json.dumps, answers)))
