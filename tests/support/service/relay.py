"""A TCP relay on loopback that can break off, or hold back, what a server sends."""

import math
import socket
import socketserver
import threading
from contextlib import suppress


class Relay(socketserver.ThreadingTCPServer):
    """After `limit` bytes in all, it cuts that connection once; or with `holds`, it waits."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target, self.url = port, f"http://127.0.0.1:{self.server_address[1]}"
        self.limit, self.holds, self.passed = math.inf, False, 0
        self.sent = bytearray()  # by all clients
        self.reached, self.released = threading.Event(), threading.Event()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def cut_after(self, size):
        self.limit = self.passed + size

    def hold_after(self, size):
        self.limit, self.holds = self.passed + size, True

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()


def _copy(source, target, record):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            record += data
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        with suppress(OSError), socket.create_connection(("127.0.0.1", relay.target)) as server:
            ends = self.request, server, relay.sent
            threading.Thread(target=_copy, args=ends, daemon=True).start()
            while data := server.recv(1 << 16):
                if relay.passed + len(data) > relay.limit:
                    relay.limit = math.inf
                    relay.reached.set()
                    if not relay.holds:
                        return
                    relay.released.wait()
                self.request.sendall(data)
                relay.passed += len(data)
