"""A scripted chat endpoint on loopback, and the command line."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

from nexusgrid.agents.endpoint import shared_endpoint
from nexusgrid.cli import app
from nexusgrid.cli._inference import Settings


@dataclass
class ChatServer:
    """`answer(request)` gives the reply's text, a whole message, or a failure as `(status, text)`."""

    url: str = ""
    answer: object = None
    requests: list = field(default_factory=list)
    keys: set = field(default_factory=set)
    released: threading.Event = field(default_factory=threading.Event)

    def says(self, *answers):
        """These answers in turn, and the last one from then on."""
        first = len(self.requests)
        self.answer = lambda _: answers[min(len(self.requests) - first, len(answers)) - 1]

    def hang(self, _request=None):
        self.released.wait(60)
        return 500, "too late"


def _reply(answer):
    if isinstance(answer, tuple):
        return answer
    message = {"content": answer} if isinstance(answer, str) else answer
    choice = {"message": message, "finish_reason": message.get("finish_reason", "stop")}
    return 200, json.dumps({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 7}})


@pytest.fixture(autouse=True)
def _no_settings(monkeypatch, tmp_path):
    """The developer's own model and .env stay out of the tests."""
    monkeypatch.chdir(tmp_path)
    for name in Settings.model_fields:
        monkeypatch.delenv(name.upper(), raising=False)
    shared_endpoint.cache_clear()


@pytest.fixture
def chat(monkeypatch):
    served = ChatServer()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            served.requests.append(request)
            served.keys.add(self.headers["Authorization"])
            status, body = _reply(served.answer(request))
            self.send_response(status)
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client that gave up has closed its socket
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        served.url = f"http://127.0.0.1:{server.server_port}/v1"
        monkeypatch.setenv("API_BASE_URL", served.url)
        monkeypatch.setenv("MODEL_NAME", "scripted")
        yield served
        served.released.set()
        server.shutdown()


@pytest.fixture
def cli():
    def run(command, status=0, app=app):
        result = CliRunner().invoke(app, command, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
