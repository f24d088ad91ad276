"""Asking a server that speaks OpenAI's chat protocol."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, TextIO
from urllib.parse import urlsplit

from termweave.errors import InputError, TermweaveError
from termweave.files import cache_folder

try:
    import openai
except ImportError as error:
    raise TermweaveError(
        'an endpoint needs the `endpoint` extra: pip install ".[endpoint]"'
    ) from error

KEY_VARIABLE = "TERMWEAVE_ENDPOINT_KEY"
TIMEOUT_SECONDS, RETRIES = 300, 4
Messages = list[dict[str, str]]


class Reply(NamedTuple):
    text: str
    is_cut_off: bool


class RequestFailed(Exception):
    """One request failed, and others may yet succeed."""


class Journal:
    """The replies so far, kept in a file so that an interrupted run need not ask again."""

    def __init__(self) -> None:
        self.replies: dict[str, Reply] = {}
        self._file: TextIO | None = None
        self._lock = Lock()

    def add(self, key: str, reply: Reply) -> None:
        with self._lock:
            if self._file:
                print(json.dumps([key, *reply]), file=self._file, flush=True)

    @contextmanager
    def kept_in(self, path: Path) -> Iterator[None]:
        """The file is removed once the block has succeeded."""
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with path.open("a+", encoding="utf-8") as self._file:
            self._file.seek(0)
            rows = (
                json.loads(line) for line in self._file if line.endswith(("true]\n", "false]\n"))
            )
            self.replies = {key: Reply(*reply) for key, *reply in rows}
            print(file=self._file)  # a killed run may have left half a line
            try:
                yield
            finally:
                with self._lock:
                    self._file, self.replies = None, {}
        path.unlink(missing_ok=True)


class Client:
    def __init__(self, url: str, model: str | None) -> None:
        parts = urlsplit(url)
        if parts.username or parts.query:
            raise InputError(f"the address must not hold a key; put that in {KEY_VARIABLE}")
        # OpenAI's own variables are meant for its own host.
        is_openai = (parts.scheme, parts.hostname) == ("https", "api.openai.com")
        self._key = (
            os.environ.get(KEY_VARIABLE) or (is_openai and os.environ.get("OPENAI_API_KEY")) or ""
        )
        private = () if is_openai else ("OpenAI-Organization", "OpenAI-Project")
        self._url, self._journal, self._options = url, Journal(), {"temperature": 0}
        self._client = openai.OpenAI(
            base_url=url,
            api_key=self._key or "none",
            timeout=TIMEOUT_SECONDS,
            max_retries=RETRIES,
            default_headers=dict.fromkeys(private, openai.Omit()),  # type: ignore[arg-type]
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self.model = model or self._only_model()

    @cached_property
    def owner(self) -> str:
        """Who the server says serves the model, such as `llamacpp` or `vllm`."""
        return next((own.owned_by or "" for own in self._models()), "")

    def resuming(self, name: str) -> Any:
        """Keep the replies of the run with this name until it has finished."""
        return self._journal.kept_in(cache_folder() / "replies" / _digest([self._url, name]))

    def ask(self, messages: Messages, limit: int, extra: dict[str, Any]) -> Reply:
        key = _digest([self.model, messages, limit, extra])
        if key not in self._journal.replies:
            reply = self._request(messages, limit, extra)
            if reply.text.strip():
                self._journal.add(key, reply)
            return reply
        return self._journal.replies[key]

    def _request(self, messages: Messages, limit: int, extra: dict[str, Any]) -> Reply:
        options: dict[str, Any] = {
            "messages": messages,
            "max_completion_tokens": limit,
            **self._options,
        }
        try:
            choice = self._client.chat.completions.create(
                model=self.model, extra_body=extra, **options
            ).choices[0]
            return Reply(str(choice.message.content or ""), choice.finish_reason == "length")
        except openai.APIError as error:
            if "temperature" in options and getattr(error, "param", None) == "temperature":
                self._options = {}  # a reasoning model takes none
                return self._request(messages, limit, extra)
            raise self._failure(error) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise RequestFailed("the endpoint's reply is no chat completion") from None

    def _failure(self, error: openai.APIError) -> Exception:
        """A wrong address, key or model ends the run, since every request would fail."""
        status = getattr(error, "status_code", 0)
        detail = " ".join(str(error.message).replace(self._key or "\0", "…").split())[:200]
        is_unreachable = type(error) is openai.APIConnectionError
        if is_unreachable or status in (401, 403, 404) or 300 <= status < 400:
            hint = f"; the key is read from {KEY_VARIABLE}" * (status in (401, 403))
            return TermweaveError(f"{self._url}: {detail}{hint}")
        return RequestFailed(f"the endpoint failed: {detail}")

    def _models(self) -> list[Any]:
        try:
            return list(self._client.models.list().data or ())
        except openai.APIStatusError:
            return []
        except openai.APIError as error:
            raise TermweaveError(f"{self._url}: {error.message}") from None
        except AttributeError:  # something else answers there
            return []

    def _only_model(self) -> str:
        if len(names := [own.id for own in self._models()]) != 1:
            listed = f", such as {', '.join(names[:5])}" * bool(names)
            raise InputError(f"name the model with --model-name{listed}", self._url)
        return names[0]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
