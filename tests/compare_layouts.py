"""python3 -m tests.compare_layouts FILE...: checks the structs of real files for this CPU.

Each struct that pahole prints is compared with the server's, with and without ?exhaustive=1. The
headers of some are compiled by gcc, with assertions of their sizes and offsets.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.elf.modules import build_id_of
from tests.support.inspector.layouts import assertions, layout_of, pahole
from tests.support.programs import run
from tests.support.server.process import Server

HEADER_EVERY = 25


def header_compiles(server: Server, route: str, answer: dict) -> bool:
    text = server.fetch(f"{route}?format=c").decode()
    text += assertions(f"struct {answer['name']}", answer)
    return run("gcc", "-fsyntax-only", "-xc", "-", input=text, check=False).returncode == 0


def check_struct(server: Server, route: str, expected: set, with_header: bool) -> dict[str, bool]:
    def ask(query: str) -> dict:
        return server.get(f"{route}?{query}").json()

    answer = ask("")
    others = [ask(f"id={other['id']}") for other in answer["alternatives"]]
    verdicts = {
        "agree with pahole": {layout_of(each) for each in (answer, *others)} == expected,
        "have no further alternative": len(ask("exhaustive=1")["alternatives"]) == len(others),
    }
    if with_header:
        verdicts["have a header that compiles"] = header_compiles(server, route, answer)
    return verdicts


def check_files(server: Server, files: list[str]) -> None:
    passed, tried = Counter(), Counter()
    for file in files:
        routes = f"/api/v1/buildid/{build_id_of(file)}/types/struct"
        for number, (name, expected) in enumerate(sorted(pahole(file).items())):
            verdicts = check_struct(server, f"{routes}/{name}", expected, not number % HEADER_EVERY)
            for check, holds in verdicts.items():
                tried[check] += 1
                passed[check] += holds
                if not holds:
                    print(f"{file}: struct {name} is not among those that {check}")
    for check, count in tried.items():
        print(f"{passed[check]} of {count} structs {check}")


def main(files: list[str]) -> None:
    with tempfile.TemporaryDirectory() as state:
        server = Server(Path(state), ["-F", *files], env={"DEBUGINFOD_URLS": ""})
        try:
            server.wait_until_listening()
            server.wait_for_scans(1)
            check_files(server, files)
        finally:
            server.stop()


main(sys.argv[1:] or sys.exit(__doc__))
