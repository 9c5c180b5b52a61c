"""What an operator reads on standard error."""

import json
import re
import socket
from datetime import datetime

# A forged line, a terminal's escape in both of its forms, and a byte that is not UTF-8.
ODD_NAME = "a\nerror: forged \x1b[2J \x9b2J \udcff.deb"
ODD_PATH = b"/a\x1b[2J\xff%0Aerror:%20forged"


def log_of_odd_input(serve, folder, *flags):
    (folder / ODD_NAME).write_bytes(b"junk" * 100)
    server = serve("-vv", *flags, folder)
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(b"GET %s HTTP/1.0\r\n\r\n" % ODD_PATH)
        assert b" 404 " in connection.makefile("rb").readline()
    server.stop()
    return server.log


def test_only_v_logs_requests_with_one_line_each(serve, module):
    path = f"/buildid/{module().build_id}/debuginfo"
    quiet, verbose = serve(module().full), serve("-v", module().full)
    size = len(quiet.fetch(path))
    verbose.fetch(path)
    assert path not in quiet.log
    (line,) = [line for line in verbose.log.splitlines() if path in line]
    assert re.fullmatch(rf"127\.0\.0\.1 GET {path} 200 {size} \d+\.\dms", line)


def test_a_request_in_json_has_its_parts_as_fields(serve):
    server = serve("-v", "--log-json")
    body = server.fetch("/healthz")
    (record,) = [r for r in map(json.loads, server.log.splitlines()) if r.get("path") == "/healthz"]
    assert datetime.fromisoformat(record.pop("time")).tzname() == "UTC"
    assert record.pop("microseconds") >= 0 and "GET /healthz 200" in record.pop("message")
    assert record == {"level": "request", "client": "127.0.0.1", "method": "GET",
                      "path": "/healthz", "status": 200, "bytes": len(body)}


def test_text_from_outside_is_escaped(serve, tmp_path):
    lines = log_of_odd_input(serve, tmp_path).rstrip("\n").split("\n")
    assert all(line.isprintable() and not line.startswith("error") for line in lines)
    assert any(r"/a\x0aerror: forged \x1b[2J \xc2\x9b2J \xff.deb: " in line for line in lines)
    assert any(r"GET /a\x1b[2J\xff" in line for line in lines)


def test_every_line_is_json_whatever_comes_from_outside(serve, tmp_path):
    log = log_of_odd_input(serve, tmp_path, "--log-json")
    records = [json.loads(line) for line in log.rstrip("\n").split("\n")]
    (warning,) = [record["message"] for record in records if record["level"] == "warning"]
    assert ODD_NAME.replace("\udcff", "\ufffd") in warning
    assert any(record.get("path", "").startswith("/a\x1b[2J\ufffd") for record in records)
