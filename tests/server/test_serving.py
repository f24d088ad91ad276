import json
import os
import re
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from urllib.parse import urlsplit

import deepl
import pytest
import requests

from termweave.cli import main

SOURCE, PAIR = "Open the file of the user.", {"source_lang": "en", "target_lang": "ja"}
KEY = {"Authorization": "DeepL-Auth-Key secret"}


@contextmanager
def serving(model, data, *options, key=""):
    command = [sys.executable, "-m", "termweave.cli", "serve", "--model", model, "--data", data]
    with subprocess.Popen(
        [*command, "--port", "0", "--workers", "1", *options],
        env=os.environ | {"TERMWEAVE_SERVER_KEY": key},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process, re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()


@pytest.fixture(scope="module")
def url(model_folder, tmp_path_factory):
    with serving(model_folder, tmp_path_factory.mktemp("data"), key="secret") as (_, url):
        yield url


@pytest.fixture
def client(url):
    return deepl.DeepLClient("secret", server_url=url)


def post(url, *records):
    body = {"records": records, "target_lang": "ja"}
    return requests.post(f"{url}/translate", json=body, headers=KEY, timeout=60)


def test_deepls_client_translates_with_a_v2_glossary(client):
    glossary = client.create_glossary("mine", "en", "ja", {"file": "鰯"})
    assert client.get_glossary_entries(glossary) == {"file": "鰯"}
    assert "鰯" in client.translate_text(SOURCE, glossary=glossary, **PAIR).text
    assert client.get_usage().character.count >= len(SOURCE)
    client.delete_glossary(glossary)
    with pytest.raises(deepl.GlossaryNotFoundException):
        client.get_glossary(glossary.glossary_id)


def test_a_change_to_a_v3_glossary_takes_effect(client):
    def entries(**own):
        return deepl.api_data.MultilingualGlossaryDictionaryEntries("en", "ja", own)

    glossary = client.create_multilingual_glossary("mine", [entries(file="鰯")])
    assert "鰯" in client.translate_text(SOURCE, glossary=glossary, **PAIR).text
    client.replace_multilingual_glossary_dictionary(glossary, entries(file="書類"))
    client.update_multilingual_glossary_dictionary(glossary, entries(user="利用者"))
    (stored,) = client.get_multilingual_glossary_entries(glossary, "en", "ja").dictionaries
    assert stored.entries == "file\t書類\nuser\t利用者"
    text = client.translate_text(SOURCE, glossary=glossary, **PAIR).text
    assert ("書類" in text, "利用者" in text, "鰯" in text) == (True, True, False)


def test_languages_and_errors_are_deepls(client, url):
    assert [own.code for own in client.get_target_languages()] == ["JA"]
    with pytest.raises(deepl.DeepLException, match="target_lang"):
        client.translate_text(SOURCE, target_lang="de")
    with pytest.raises(deepl.AuthorizationException):
        deepl.DeepLClient("wrong", server_url=url).get_usage()


@pytest.mark.parametrize("handling", ["xml", "html"])
def test_an_ignored_tag_is_kept_whole(url, handling):
    kept = '<x id="17">A &amp; B</x>'
    form = {"text": [f"Open the file of {kept}.", ""], "tag_handling": handling, "ignore_tags": "x"}
    reply = requests.post(f"{url}/v2/translate", form | PAIR, headers=KEY, timeout=60)
    first, empty = (own["text"] for own in reply.json()["translations"])
    assert (kept in first, "開き" in first, empty) == (True, True, "")


def test_our_route_gives_spans_and_stages(url):
    draft = "ユーザーの書類を開きます。"
    (result,) = post(url, {"source": SOURCE, "terms": {"file": "書類"}, "draft": draft}).json()[
        "results"
    ]
    terms = [{"term": "書類", "span": [5, 7]}]
    assert result == {"translation": draft, "stage": "draft", "terms": terms, "violations": []}


def test_a_bad_record_fails_only_its_own_request(url):
    records = [{"source": "%s " * 2000 if n == 5 else SOURCE} for n in range(12)]
    with ThreadPoolExecutor(12) as pool:
        statuses = list(pool.map(lambda own: post(url, own).status_code, records))
    assert statuses == [400 if n == 5 else 200 for n in range(12)]


def test_too_much_is_refused(url):
    assert post(url, {"source": "a" * 1_000_001}).status_code == 413
    assert post(url, *[{"source": "a"}] * 1001).status_code == 413
    assert "/v2/translate" in requests.get(f"{url}/openapi.json", timeout=60).json()["paths"]


def test_another_host_needs_a_key(model_folder, monkeypatch, capsys, caplog):
    monkeypatch.delenv("TERMWEAVE_SERVER_KEY", raising=False)
    assert main(["serve", "--model", str(model_folder), "--host", "0.0.0.0"]) == 2
    assert "TERMWEAVE_SERVER_KEY" in capsys.readouterr().err + caplog.text


def test_glossaries_outlive_a_kill_and_a_slow_request_gets_504(model_folder, tmp_path):
    with serving(model_folder, tmp_path, "--timeout", "0.0001") as (_, url):
        deepl.DeepLClient("any", server_url=url).create_glossary("mine", "en", "ja", {"a": "b"})
        assert post(url, {"source": SOURCE}).status_code == 504
        from_page = requests.get(f"{url}/v2/usage", headers={"Origin": "null"}, timeout=60)
        assert from_page.status_code == 403
    with serving(model_folder, tmp_path) as (_, url):
        glossaries = deepl.DeepLClient("any", server_url=url).list_glossaries()
    assert [own.name for own in glossaries] == ["mine"]


def test_sigterm_finishes_what_is_in_flight_and_no_text_is_logged(model_folder, tmp_path):
    body = json.dumps({"text": [SOURCE], **PAIR}).encode()
    head = (
        "POST /v2/translate HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\n"
        f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with (
        serving(model_folder, tmp_path) as (process, url),
        socket.create_connection(("127.0.0.1", urlsplit(url).port), 60) as connection,
    ):
        connection.sendall(head.encode())
        assert b"100" in connection.recv(100)
        process.send_signal(signal.SIGTERM)
        connection.sendall(body)
        assert "開きます" in connection.makefile(encoding="utf-8").read()
        assert "user" not in process.communicate(timeout=60)[1]


def test_weblates_requests_are_answered(url):
    def ask(method, path, **options):
        reply = requests.request(method, f"{url}/v{path}", headers=KEY, timeout=60, **options)
        assert reply.ok, reply.text
        return reply.content and reply.json()

    for resource in ("translate_text", "glossary"):
        listed = ask("get", "3/languages", params={"resource": resource})
        assert [own["lang"] for own in listed if own["usable_as_target"]] == ["ja"]
    assert ask("get", "3/languages", params={"resource": "write"}) == []
    entries = PAIR | {"entries": "file\t鰯", "entries_format": "tsv"}
    ask("post", "3/glossaries", json={"name": "weblate:1", "dictionaries": [entries]})
    key = ask("get", "3/glossaries")["glossaries"][-1]["glossary_id"]
    ask("put", f"3/glossaries/{key}/dictionaries", json=entries | {"entries": "file\t書類"})
    assert ask("patch", f"3/glossaries/{key}", json={"name": "weblate:2"})["name"] == "weblate:2"
    body = {"source_lang": "EN", "target_lang": "JA", "tag_handling": "xml", "ignore_tags": ["x"]}
    body |= {"text": ['Open the file of <x id="17"></x>.'], "glossary_id": key}
    text = ask("post", "2/translate", json=body)["translations"][0]["text"]
    assert ('<x id="17"></x>' in text, "書類" in text) == (True, True)
    ask("delete", f"3/glossaries/{key}")


def test_a_full_queue_answers_429_at_once_and_the_others_wait(model_folder, tmp_path):
    records = [{"source": f"Open the file {n} now. " * 40} for n in range(900)]  # 860,000 letters
    with ThreadPoolExecutor(3) as pool, serving(model_folder, tmp_path) as (_, url):
        replies = [pool.submit(post, url, *records) for _ in range(3)]
        first = next(as_completed(replies)).result()
        assert (first.status_code, first.headers["Retry-After"]) == (429, "1")
        assert requests.get(f"{url}/health", timeout=60).ok
