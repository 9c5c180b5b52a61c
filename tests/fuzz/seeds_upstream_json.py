import json

WHERE = {"release": "6.1.0", "arch": "x86_64", "build_id": "abcd01"}
KERNEL = {**WHERE, "path": None, "modules": 3, "state": "fetching",
          "progress": {"done": 1, "total": 2}}
FILE = {**WHERE, "name": "tun", "kind": "module", "bits": 64, "endian": "little",
        "relocations": {"resolved": 1, "kept": 0, "unsupported": 0}, "executable": None,
        "debuginfo": {"path": "/a.deb", "member": "/tun.ko", "size": 9, "dwarf": True}}
HIT = {**WHERE, "kind": "member", "name": "queue", "match": "exact", "file": "tun",
       "parent": {"kind": "struct", "name": "port", "id": "0123"}}
SEEDS = [
    {"items": [KERNEL, {**KERNEL, "build_id": None, "state": "ready"}], "next": None},
    {"items": [FILE], "next": "0201ff7a", "silent": [{"url": "http://a", "reason": "down"}]},
    {"items": [HIT], "next": "1", "complete": True,
     "files": {"indexed": 1, "pending": 0, "skipped": 0}},
    {"detail": "ambiguous", "candidates": [KERNEL, KERNEL], "kernel": "abcd01"},
]


def write(folder):
    for number, seed in enumerate(SEEDS):
        (folder / f"seed-{number}").write_text(json.dumps(seed))
