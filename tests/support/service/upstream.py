"""A stand-in for an upstream debuginfod server, which does as the test says."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# For a server with an upstream: on a busy machine, the default time limits may be too short.
PATIENT = ["--upstream-timeout=1000", "--metadata-maxtime=0"]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        upstream = self.server
        upstream.requests.append((self.path, self.headers))
        upstream.speaking.wait()
        answer = upstream.answers.get(self.path, 404)
        status, body = (answer, b"no") if isinstance(answer, int) else (200, answer)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **upstream.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Upstream(ThreadingHTTPServer):
    """`answers` maps a path to a body or a status. While `speaking` is clear, it is silent."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.headers, self.requests = {}, {}, []
        self.speaking = threading.Event()
        self.speaking.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def handle_error(self, request, client_address):
        """A client that has given up is no fault."""

    def __exit__(self, *exception):
        self.speaking.set()
        self.shutdown()
        self.socket.close()
