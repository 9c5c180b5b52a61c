import json
import tempfile
from pathlib import Path

from tests.support.inspector.stacks import CPUS, build_program
from tests.support.programs import run


def write(folder):
    cases = [(cpu, method, None) for cpu in CPUS for method in ("eh_frame", "frame_pointer")]
    for cpu, method, compiler in (*cases, ("x86_64", "sframe", ["gcc"])):
        with tempfile.TemporaryDirectory() as scratch:
            program = build_program(Path(scratch), cpu, method, compiler=compiler)
            run("llvm-strip-19", "--strip-debug", program.path)
            request = json.dumps(program.probe("has_called").request({"build_id": "00"}))
            (folder / f"{cpu}-{method}").write_bytes(
                request.encode() + b"\0" + program.path.read_bytes()
            )
