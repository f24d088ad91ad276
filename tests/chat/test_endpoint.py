import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from termweave import InputError, Translator
from termweave.cli import main

RIGHT, WRONG = "Der Köter schläft.", "Der Hund schläft."
SOURCES, TERMS = ["The dog sleeps."], [{"dog": "Köter"}]


class Handler(BaseHTTPRequestHandler):
    """Gives the server's `replies` in turn, and then its last: a text, a status or a choice."""

    def do_GET(self):
        self.answer(200, {"data": [{"id": "m", "owned_by": self.server.owner}]})

    def do_POST(self):
        body, replies = (
            json.loads(self.rfile.read(int(self.headers["content-length"]))),
            self.server.replies,
        )
        self.server.requests.append(body | {"key": self.headers["authorization"]})
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, int):
            return self.answer(reply, {"error": {"message": self.headers["authorization"]}})
        text, reason = (reply, "stop") if isinstance(reply, str) else reply
        return self.answer(
            200, {"choices": [{"message": {"content": text}, "finish_reason": reason}]}
        )

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("TERMWEAVE_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.owner, server.requests = "someone", []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def load(server, *replies):
    server.replies = list(replies)
    return Translator.load(server.url, source_lang="en", target_lang="de")


@pytest.mark.parametrize("fault", [429, 500, "", ("Der Köter sch", "length")])
def test_a_passing_fault_is_outlasted(server, fault):
    (result,) = load(server, fault, RIGHT).translate(SOURCES, TERMS)
    assert (result.text, result.stage) == (RIGHT, "chat")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (500, "failed"),
        ("", "is empty"),
        (("Der Köter sch", "length"), "cut off"),
        (WRONG, "Köter"),
        ("Köter, " * 9, "repeats"),
        ("The German for dog is Köter.", "repeats"),
    ],
)
def test_a_lasting_fault_fails_the_record(server, fault, cause):
    with pytest.raises(InputError, match=cause):
        load(server, fault).translate(SOURCES, TERMS)


def test_a_missing_term_is_named_to_the_model(server):
    (result,) = load(server, WRONG, RIGHT).translate(SOURCES, TERMS)
    assert (result.text, result.stage) == (RIGHT, "retry")
    assert "missing term Köter" in server.requests[1]["messages"][-1]["content"]


def test_the_terms_are_forced_where_the_server_can(server):
    server.owner = "vllm"
    (result,) = load(server, WRONG, WRONG, RIGHT).translate(SOURCES, TERMS)
    pattern = server.requests[2]["structured_outputs"]["regex"]
    assert (result.text, result.stage) == (RIGHT, "grammar")
    assert re.fullmatch(pattern, RIGHT)
    assert not any(re.fullmatch(pattern, own) for own in (WRONG, f"{WRONG} Köter", "Der Köterling"))


def test_a_correction_that_rewrites_a_draft_is_not_taken(server):
    rewritten = "Ganz ruhig und friedlich liegt unser alter Köter dort im Schlaf."
    (result,) = load(server, rewritten).post_edit(SOURCES, [WRONG], TERMS)
    assert (result.text, result.stage) == (WRONG, "review")


def test_openais_key_goes_to_no_other_host(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    load(server, RIGHT).translate(SOURCES)
    assert "secret" not in server.requests[0]["key"]


def test_a_close_match_goes_into_the_prompt(server, tmp_path):
    (tmp_path / "tm.tsv").write_text("en\tde\nThe dog sleeps well.\tDer Köter schläft gut.\n")
    load(server, RIGHT).translate(SOURCES, tm=tmp_path / "tm.tsv")
    assert "schläft gut" in server.requests[0]["messages"][0]["content"]


def test_an_interrupted_run_pays_once_and_never_shows_the_key(
    server, monkeypatch, tmp_path, capsys, caplog
):
    monkeypatch.setenv("TERMWEAVE_ENDPOINT_KEY", "secret")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text("The dog sleeps.\nThe hound sleeps.\n")
    command = f"translate in.txt -o out.txt --source-lang en --target-lang de --model {server.url}"
    server.replies = [WRONG, 401]
    assert main(command.split()) == 2
    assert "secret" not in capsys.readouterr().err + caplog.text
    server.replies, server.requests = [WRONG], []
    assert main(command.split()) == 0
    assert [own["key"] for own in server.requests] == ["Bearer secret"]
    assert (tmp_path / "out.txt").read_text() == f"{WRONG}\n" * 2
    assert not list((tmp_path / "cache/replies").iterdir())
