"""Checks that the C code's #includes run one way. docs/architecture.md explains the folders."""

import graphlib
import re
import sys
from pathlib import Path

# A file belongs to the longest of these that its path starts with, and may use those before it.
# One that ends in a dot is a .c file and its header, which lie below or above their folder.
LAYERS = """
    base/ elf/ elf/arch/ relocator/
    inspector/identity. inspector/catalog. inspector/packed/ inspector/dwarf/compact/
    inspector/dwarf/ inspector/split/ inspector/ inspector/dwarf/location.
    inspector/addresses/source/ inspector/sources. inspector/addresses/kernel_image.
    inspector/addresses/index/ inspector/addresses/ inspector/sframe/ inspector/unwind/
    inspector/addresses/index/index_writer.
    inspector/search/name_match. inspector/types/ inspector/types/header/ inspector/types/layout.
    inspector/types/writer/ inspector/search/ inspector/history/
    inspector/oops/ inspector/explain/ inspector/oops/oops.
    inspector/btf/ inspector/btf/make/ inspector/btf/btf_file. inspector/isf/
    indexer/ indexer/store/ indexer/package/ indexer/repository/ indexer/index/
    worker/ worker/jobs/ worker/pool/
    service/upstream/ service/remote/ service/origin/ service/files/ service/scan/
    service/repository/ service/lookup/
    service/sources/ service/derived/ service/search/ service/service.
    cli/command. cli/fields. cli/answer. cli/progress. cli/input_file.
    cli/local/ cli/client/ cli/types/ cli/merge. cli/file_name. cli/question. cli/kernel_stacks.
    cli/history/ cli/oops/ cli/dump/ cli/debug/ cli/
    server/ server/http/ server/routes/ server/main.c
""".split()

# Pairs of a pattern, and the only places where it may occur.
RESERVED = [
    (r"sqlite3|index/sql\.h", ("indexer/index/",)),
    (r"<microhttpd", ("server/http/",)),
    (r'"indexer/package/', ("indexer/package/", "worker/jobs/", "cli/local/")),
    (r'"indexer/repository/', ("indexer/repository/", "worker/jobs/")),
    (r'"indexer/index/', ("indexer/index/", "service/", "server/", "cli/")),
    (r'"cli/', ("cli/",)),
    (r"\bEM_[A-Z0-9_]+\b", ("elf/",)),
]


def layer_of(path: str) -> int:
    return LAYERS.index(max((layer for layer in LAYERS if path.startswith(layer)), key=len))


def faults_in(top: Path) -> list[str]:
    faults: list[str] = []
    uses: dict[str, set[str]] = {}
    for folder in {layer.split("/")[0] for layer in LAYERS}:
        for file in (top / folder).rglob("*.[ch]"):
            path, text = str(file.relative_to(top)), file.read_text()
            headers = re.findall(r'^#include "(.*)"', text, re.MULTILINE)
            if f"{Path(path).parent}/" not in (*LAYERS, "service/"):
                faults.append(f"{path} is in a folder that has no place in the order")
            faults += [f"{path} uses {up}" for up in headers if layer_of(up) > layer_of(path)]
            faults += [
                f"{path} has {pattern}, which is for {' '.join(places)}"
                for pattern, places in RESERVED
                if re.search(pattern, text) and not path.startswith(places)
            ]
            uses.setdefault(path[:-2], set()).update({name[:-2] for name in headers} - {path[:-2]})
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        faults.append("a circle: " + " <- ".join(error.args[1]))
    return sorted(faults)


if __name__ == "__main__":
    sys.exit("\n".join(faults_in(Path(__file__).parents[1])) or 0)
