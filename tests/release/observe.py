"""What a release shows its users. record.py takes it down, and the tests take it again."""

import re

from tests.support.programs import RELINFO, RELINFOD, TOP, run

FIXTURES = TOP / "tests/fixtures/release"
TOKEN = "an-example-token"
# An index names its packages by their absolute paths, so each site is mounted here.
SITE = "/srv"
SITE_FLAGS = [
    "-d", f"{SITE}/state/index.sqlite", "--upload-dir", f"{SITE}/uploads",
    "--token-file", f"{SITE}/tokens", f"{SITE}/packages",
]
QUESTIONS = [
    "/api/v1/kernels",
    "/api/v1/files",
    "/api/v1/search?q=dev",
    "/metadata?key=glob&value=/*/*/*/*/*",
]


def flags_of(*command: str) -> list[str]:
    """Each spelling of each flag in --help, with = if it needs a value."""
    text = run(*command, "--help").stdout
    found = re.findall(r"^ {2,7}(?:(-\S), )?(--[a-z-]+)( \S)?", text, re.MULTILINE)
    return sorted(name + "=" * bool(value) for *names, value in found for name in names if name)


def command_lines() -> dict[str, list[str]]:
    commands = re.findall(r"^  ([a-z-]+) ", run(RELINFO, "--help").stdout, re.MULTILINE)
    return {
        "relinfod": flags_of(RELINFOD),
        **{f"relinfo {name}": flags_of(RELINFO, name) for name in commands},
    }


def metric_names(server) -> list[str]:
    """Some series exist only once there has been such a request."""
    for path in ["/buildid/00/debuginfo", "/healthz", "/", "/metrics", *QUESTIONS]:
        server.get(path)
    return sorted(server.metrics())


def answers(server) -> dict[str, object]:
    files = server.api("/files")["items"]
    summaries = [f"/api/v1/buildid/{file['build_id']}" for file in files]
    return {path: server.get(path).json() for path in QUESTIONS + summaries}
