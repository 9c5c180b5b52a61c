"""Real debuginfod clients, each with nothing but a URL and an empty cache."""

import tempfile

from tests.support.programs import run


def run_client(url, *command, **options):
    with tempfile.TemporaryDirectory() as cache:
        environment = {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": cache}
        return run(*command, env=environment, **options)


def gdb(*commands, file=None, url="", **options):
    words = [word for command in commands for word in ("-ex", command)]
    settings = ["-iex", "set debuginfod enabled on", "-iex", "set debuginfod verbose 0"]
    files = [file] if file else []
    return run_client(url, "gdb-multiarch", "-nx", "-batch", *settings, *words, *files, **options)


def dwarf_dump(path):
    """LLVM's reading of a file's DWARF, which it relocates itself."""
    sections = ["info", "line", "loclists", "rnglists", "frame"]
    output = run("llvm-dwarfdump-19", *(f"--debug-{name}" for name in sections), path).stdout
    # LLVM 19 dumps DW_OP_implicit_pointer raw, unrelocated. The first line names the file.
    return [line.partition("<decoding error>")[0] for line in output.splitlines()[1:]]
