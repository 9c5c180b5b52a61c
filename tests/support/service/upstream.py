"""A stand-in for an upstream debuginfod server, which does as the test says."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# For a server with an upstream: on a busy machine, the default time limits may be too short.
PATIENT = ["--upstream-timeout=1000", "--metadata-maxtime=0"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        upstream = self.server
        upstream.requests.append((self.path, self.headers))
        upstream.connections.add(self.client_address)
        upstream.speaking.wait()
        answer = upstream.answers.get(self.path, 404)
        if callable(answer):
            return answer(self)
        status, body = (answer, b"no") if isinstance(answer, int) else (200, answer)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **upstream.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def log_message(self, *arguments):
        pass


def head(status, **headers):
    lines = [f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items()]
    return f"HTTP/1.1 {status} Status\r\n{''.join(lines)}\r\n".encode()


def raw(*parts, pause=0, then_hang=False):
    """An answer of these very bytes. Then the server hangs up, or waits for the client to."""

    def answer(handler):
        handler.close_connection = True
        for part in parts:
            handler.wfile.write(part)
            time.sleep(pause)
        if then_hang:
            handler.rfile.read()

    return answer


def redirect(location):
    return raw(head(302, Location=location, Content_Length=5, Connection="close"), b"moved")


class Upstream(ThreadingHTTPServer):
    """`answers` maps a path to a body, a status or a raw(). It is silent unless `speaking`."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.headers, self.requests = {}, {}, []
        self.connections = set()
        self.speaking = threading.Event()
        self.speaking.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that has given up is no fault."""

    def __exit__(self, *exception):
        self.speaking.set()
        self.shutdown()
        self.socket.close()
