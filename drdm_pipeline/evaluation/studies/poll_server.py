"""The side-by-side page, for this machine alone."""

import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

from ...errors import InputError
from ...formats.files import blaming
from ..pages import render
from .ballots import Poll

LOOPBACK = "127.0.0.1"
LONGEST_FORM = 1000  # bytes


class PollServer(ThreadingHTTPServer):
    def __init__(self, poll: Poll, port: int = 0) -> None:
        with blaming(f"cannot listen on port {port}"):
            super().__init__((LOOPBACK, port), _Handler)
        self.poll, self.url = poll, f"http://{LOOPBACK}:{self.server_port}/"


class _Handler(BaseHTTPRequestHandler):
    """`/` makes a voter, whose own address shows their ballot and takes their answer."""

    server: PollServer

    def do_GET(self) -> None:
        self._respond(voting=False)

    def do_POST(self) -> None:
        self._respond(voting=True)

    def log_message(self, format: str, *args: Any) -> None:
        """The terminal is for the tally."""

    def _respond(self, *, voting: bool) -> None:
        poll, voter = self.server.poll, self.path.removeprefix("/")
        try:
            # Another site could otherwise point its own name at this machine, and read the photos.
            if self.headers.get("Host", "").partition(":")[0] not in (LOOPBACK, "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif not voter and not voting:
                self._send(HTTPStatus.SEE_OTHER, Location=f"/{poll.new_voter()}")
            elif voter not in poll:
                self.send_error(HTTPStatus.NOT_FOUND, explain=f"Start at {self.server.url}")
            elif voting:
                length = self.headers.get("Content-Length", "")
                body = self.rfile.read(min(int(length), LONGEST_FORM) if length.isdecimal() else 0)
                form = dict(parse_qsl(body.decode(errors="replace")))
                poll.cast(voter, form.get("token", ""), form.get("choice", ""))
                self._send(HTTPStatus.SEE_OTHER, Location=f"/{voter}")
            else:
                self._send(HTTPStatus.OK, render("ballot.html", **poll.page_values(voter)))
        except InputError as error:
            print(f"drdm: {error}", file=sys.stderr)  # it may name a model's folder, which the voter must not see
            self.send_error(HTTPStatus.INTERNAL_SERVER_ERROR, explain="The terminal says what went wrong")

    def _send(self, status: HTTPStatus, page: bytes = b"", **headers: str) -> None:
        self.send_response(status)
        usual = {"Content-Type": "text/html; charset=utf-8", "Cache-Control": "no-store", "X-Frame-Options": "DENY"}
        for name, value in {**usual, "Content-Length": str(len(page)), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(page)
