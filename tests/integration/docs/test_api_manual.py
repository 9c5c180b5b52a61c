"""docs/api.md tells the truth."""

import re

from tests.support.programs import TOP, run
from tests.support.server.openapi import document, resolve
from tests.support.server.process import wait_until

MANUAL = (TOP / "docs/api.md").read_text()


def test_the_examples_print_what_is_shown(serve, tmp_path):
    run(TOP / "demo/build", tmp_path)
    server = serve(tmp_path / "packages")
    wait_until(lambda: not server.api("/status")["background_jobs"], "the search index")

    lines = "".join(re.findall(r"^```console\n(.*?)^```", MANUAL, re.M | re.S)).splitlines()
    script = "\n".join(line[2:] for line in lines if line[:2] in ("$ ", "> "))
    shown = [line for line in lines if line[:2] not in ("$ ", "> ")]
    result = run("bash", "-euo", "pipefail", "-c", script, env={"API": server.url + "/api/v1"})
    assert shown
    assert result.stdout.splitlines() == shown


def test_the_table_has_every_route_and_parameter():
    def arguments(operation):
        given = [resolve(p["$ref"]) if "$ref" in p else p for p in operation.get("parameters", [])]
        return {p["name"] for p in given if p["in"] == "query"} - {"limit", "cursor"}

    rows = re.findall(r"^\| `([A-Z]+) (/\S+)` \|(.*?)\|", MANUAL, re.M)
    assert {(method, path): set(re.findall(r"\w+", names)) for method, path, names in rows} == {
        (method.upper(), path): arguments(operation)
        for path, item in document()["paths"].items()
        for method, operation in item.items()
    }
