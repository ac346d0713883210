"""Serves a folder on the loopback interface, with the faults of real servers if asked."""

import http.server
import re
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import unquote


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def reply(self, status, headers=(), length=0):
        self.send_response(status)
        for name, value in {"Content-Length": length, **dict(headers)}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        server, path = self.server, self.server.folder / unquote(self.path).lstrip("/")
        with server.lock:
            server.requests.append((self.command, self.path, self.headers))
            fault = server.fault(self.command, self.path)
        if fault == "drop":
            self.close_connection = True
        elif isinstance(fault, int):
            self.reply(fault)
        elif str(fault).startswith("http"):
            self.reply(302, {"Location": fault})
        elif not path.is_file():
            self.reply(404)
        else:
            time.sleep(1.5 if fault == "delay" else 0)
            with suppress(ConnectionError):
                self.send_file(path, fault)

    do_HEAD = do_GET

    def send_file(self, path, fault):
        content, status = path.read_bytes(), 200
        headers = {"ETag": None if fault == "no validator" else f'"{path.stat().st_mtime_ns}"'}
        asked = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if asked and fault != "no ranges":
            first = int(asked[1]) if asked[1] else max(0, len(content) - int(asked[2]))
            end = min(len(content), int(asked[2]) + 1) if asked[1] and asked[2] else len(content)
            headers["Content-Range"] = f"bytes {first}-{end - 1}/{len(content)}"
            content, status = content[first:end], 206
        self.reply(status, headers, len(content))
        if self.command == "GET":
            self.wfile.write(content[: len(content) // 2] if fault == "truncate" else content)
        self.close_connection = fault == "truncate"


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, address):
        pass


@contextmanager
def serve(folder):
    """Set `fault` to a function of the method and the path."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.folder, server.requests, server.lock = folder, [], threading.Lock()
        server.fault = lambda method, path: None
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
