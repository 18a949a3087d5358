"""A stand-in for GitHub's API, on a port of this machine."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

PERMISSIONS = {"author": "admin", "writer": "write", "reader": "read", "robot[bot]": "write"}


class GitHub(HTTPServer):
    """Holds pull request 7 of team/shop. A `status` other than 200 answers every request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reviews = []
        self.labels = []
        self.status = 200

    def answer(self, address):
        match address.path.removeprefix("/repos/team/shop/").split("/"):
            case ["pulls", "7"]:
                return {"labels": [{"name": name} for name in self.labels]}
            case ["pulls", "7", "reviews"]:
                query = parse_qs(address.query)
                size, page = int(query["per_page"][0]), int(query["page"][0])
                return self.reviews[size * (page - 1) : size * page]
            case ["collaborators", login, "permission"] if unquote(login) in PERMISSIONS:
                return {"permission": PERMISSIONS[unquote(login)]}
        return None


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answer(urlsplit(self.path))
        if self.headers["Authorization"] != "Bearer made-up":
            self.send_response(401)
        else:
            self.send_response(404 if answer is None else self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *arguments):
        """Keep the tests' output clean."""


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHub() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
