"""A threaded HTTP/1.1 server on 127.0.0.1 that stops at once."""

from __future__ import annotations

import socket
import threading
import traceback
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any

from . import wire
from .errors import AwsError, ConnectionLost, SandboxError
from .gateway import HttpRequest, respond
from .world import World

HOST = "127.0.0.1"


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, world: World, port: int) -> None:
        try:
            super().__init__((HOST, port), _Handler)
        except (OSError, OverflowError) as error:
            raise SandboxError(
                f"cannot listen on port {port}: {error}; give another port, or 0 for a free one"
            ) from None
        self.world = world
        self.port: int = self.server_address[1]
        self._connections: set[socket.socket] = set()
        self._stopping = False
        self._thread = threading.Thread(target=self._accept, name="stacksets-sandbox", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        with suppress(OSError):  # a last connection wakes the thread, which shutdown() would only poll for
            socket.create_connection((HOST, self.port), timeout=1).close()
        self._thread.join()
        self.server_close()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def _accept(self) -> None:
        while not self._stopping:
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def handle(self) -> None:
        with suppress(ConnectionError):  # a killed client is no fault of ours
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing: requests can hold NoEcho values."""

    def _serve(self) -> None:
        try:
            body = self._read_body()
        except ValueError:
            self.send_error(400, "The body does not match Content-Length or its chunk sizes")
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        try:
            reply = respond(self.server.world, HttpRequest(self.command, self.path, headers, body))
        except ConnectionLost:
            self.close_connection = True
            return
        except Exception as error:  # a bug here or in moto; its message could quote a NoEcho value
            traceback.print_tb(error.__traceback__)
            failure = AwsError("InternalFailure", f"The sandbox failed with {type(error).__name__}", 500)
            reply = wire.encode_error("organizations" if "x-amz-target" in headers else "cloudformation", failure)
        self._send(reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = _serve

    def _read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", ""):
            return self._read_exactly(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self._read_exactly(size))
            self.rfile.readline()
        while self.rfile.readline().strip():  # trailers
            pass
        return b"".join(chunks)

    def _read_exactly(self, size: int) -> bytes:
        content = self.rfile.read(max(size, 0))
        if len(content) != size:  # half a request must not run
            raise ValueError(size)
        return content

    def _send(self, reply: wire.Reply) -> None:
        headers = {name.lower(): (name, value) for name, value in reply.headers}
        if self.command != "HEAD" or "content-length" not in headers:
            headers["content-length"] = ("Content-Length", str(len(reply.body)))
        self.send_response_only(reply.status)
        for name, value in headers.values():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)
