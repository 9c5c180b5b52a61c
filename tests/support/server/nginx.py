"""A real nginx on loopback."""

import atexit
import socket
import subprocess
from contextlib import contextmanager, suppress

from tests.support.server.process import wait_until

TEMPORARY_KINDS = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]


def free_port():
    """It refuses connections until a server listens on it, and nobody else is given it."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    atexit.register(reservation.close)
    return reservation.getsockname()[1]


@contextmanager
def nginx(folder, http_settings, port, workers=1):
    """Runs nginx in `folder` until the block ends. The settings must listen on `port`."""
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in TEMPORARY_KINDS)
    (folder / "nginx.conf").write_text(
        f"user root root; daemon off; pid pid; worker_processes {workers}; events {{}}\n"
        f"http {{ access_log off; {temporary}\n{http_settings}\n}}"
    )
    log = folder / "nginx.log"
    command = ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", log]

    def listens():
        assert process.poll() is None, log.read_text()
        with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command) as process:
        try:
            wait_until(listens, "nginx")
            yield
        finally:
            process.terminate()
