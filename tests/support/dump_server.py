"""A loopback server that lays out dumps as Wikimedia does, and fails on request."""

import hashlib
import re
import socket
import threading
from collections import defaultdict, deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from alcembed.dumps.manifest import recent_months
from alcembed.dumps.settings import WIKIMEDIA_LAYOUT

MONTHS = list(recent_months())


@dataclass
class Fault:
    """What goes wrong with one request."""

    status: int | None = None
    headers: dict = field(default_factory=dict)
    cut_after: int | None = None
    stall_seconds: float = 0
    corrupt: bool = False
    ignore_range: bool = False
    body: bytes = b"<html>Error</html>"  # goes with `status`
    no_length: bool = False
    trickle: str = ""  # "headers" or "body"


class DumpServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.origin = f"{self.url}/{WIKIMEDIA_LAYOUT}"
        self.files = {}
        self.requests = []
        self.delay_seconds = 0
        self.most_connections = 0
        self.connections = set()
        self.lock = threading.Lock()
        self.faults = defaultdict(deque)

    def folder(self, database, date=MONTHS[1]):
        return "/" + WIKIMEDIA_LAYOUT.format(db=database, date=date)

    def publish(self, database, parts, date=MONTHS[1], finished=True):
        """Serve each item of `parts` (bz2 bytes) as a part, and return their names."""
        folder = self.folder(database, date)
        names = [f"{database}-{date}-p{5 * n + 1}p{5 * n + 5}.xml.bz2" for n in range(len(parts))]
        named = dict(zip(names, parts, strict=True))
        self.files[folder] = "".join(f'<a href="{n}">{n}</a>\n' for n in names).encode()
        self.files.update({folder + name: content for name, content in named.items()})
        if finished:
            lines = (f"{hashlib.sha256(named[n]).hexdigest()}  {n}\n" for n in sorted(names))
            self.files[folder + "SHA256SUMS"] = "".join(lines).encode()
        return names

    def fail(self, name, *faults):
        """Answer the next requests for the file of this name with these faults, one each."""
        self.faults[name].extend(faults)

    def requests_for(self, name):
        return [headers for path, headers in self.requests if path.endswith("/" + name)]


def _is_open(connection):
    """A client may close and connect again before the first connection's thread has noticed."""
    try:
        return bool(connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT))
    except OSError as error:
        return isinstance(error, BlockingIOError)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        server = self.server
        with server.lock:
            still_open = sum(map(_is_open, server.connections))
            server.most_connections = max(server.most_connections, still_open + 1)
            server.connections.add(self.connection)
        with suppress(ConnectionError):
            super().handle()
        with server.lock:
            server.connections.remove(self.connection)

    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers))
        path = urlsplit(self.path).path  # a proxy is asked for the whole URL
        faults = server.faults[path.rpartition("/")[2]]
        fault = faults.popleft() if faults else Fault()
        status, body = self._answer(server.files.get(path), fault)
        threading.Event().wait(server.delay_seconds)
        self.send_response(status)
        length = {"Connection": "close"} if fault.no_length else {"Content-Length": len(body)}
        for name, value in (length | fault.headers).items():
            self.send_header(name, value)
        if fault.trickle == "headers":
            self.flush_headers()
            return self._trickle(b"X-Padding: " + b"x" * 1000)
        self.end_headers()
        if fault.trickle == "body":
            return self._trickle(body[:1000])
        self.wfile.write(body[: fault.cut_after])
        threading.Event().wait(fault.stall_seconds)
        self.close_connection = self.close_connection or fault.cut_after is not None

    def _trickle(self, content):
        for byte in content:
            self.wfile.write(bytes([byte]))
            threading.Event().wait(0.02)
        self.close_connection = True

    def _answer(self, content, fault):
        if fault.status or content is None:
            return fault.status or 404, fault.body
        if fault.corrupt:
            content = content[:-1] + bytes([content[-1] ^ 1])
        wanted = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        if not wanted or fault.ignore_range:
            return 200, content
        start, size = int(wanted[1]), len(content)
        if start >= size:
            return 416, b""
        fault.headers = {"Content-Range": f"bytes {start}-{size - 1}/{size}", **fault.headers}
        return 206, content[start:]

    def log_message(self, *arguments):
        pass


@contextmanager
def dump_server():
    with DumpServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
