"""What a request must pass before any route sees it: the key, its origin, and its size."""

import asyncio
import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from termweave.server.limits import MAX_BODY_BYTES, MAX_GLOSSARY_BYTES, Refusal

OPEN_PATHS = ("/health", "/docs", "/openapi.json")
UPLOAD_SECONDS = 60


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


def refusal_response(refusal: Refusal) -> JSONResponse:
    headers = {"Retry-After": "1"} if refusal.status == 429 else None
    message = refusal.message.encode(errors="replace").decode()
    return JSONResponse({"message": message}, refusal.status, headers)


class Guard:
    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = MAX_GLOSSARY_BYTES if "/glossaries" in scope["path"] else MAX_BODY_BYTES
        try:
            self._check_caller(scope["path"], headers)
            waiting = [await _read_body(receive, int(headers.get("content-length", 0)), limit)]
        except Refusal as refusal:
            return await refusal_response(refusal)(scope, receive, send)

        async def replay() -> Message:
            return waiting.pop() if waiting else await receive()

        return await self._app(scope, replay, send)

    def _check_caller(self, path: str, headers: Headers) -> None:
        if self._key:
            given = headers.get("authorization", "").partition(" ")[2].encode("latin-1")
            if path not in OPEN_PATHS and not hmac.compare_digest(given, self._key):
                raise Refusal(403, "Authorization failed: send `Authorization: DeepL-Auth-Key KEY`")
            return
        # Without a key, any web page that the user has open could otherwise call the server.
        addresses = f"//{headers.get('host', '')}", headers.get("origin", "//localhost")
        if not all(is_loopback(_host_in(own)) for own in addresses):
            raise Refusal(403, "Without an API key, this server answers only as localhost")


def _host_in(address: str) -> str | None:
    try:
        return urlsplit(address).hostname
    except ValueError:
        return None


async def _read_body(receive: Receive, stated: int, limit: int) -> Message:
    body, has_more = bytearray(), True
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            while has_more and max(stated, len(body)) <= limit:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise Refusal(400, "The body is incomplete")
                body += message.get("body", b"")
                has_more = message.get("more_body", False)
    except TimeoutError:
        raise Refusal(408, f"The body did not arrive within {UPLOAD_SECONDS} seconds") from None
    if max(stated, len(body)) > limit:
        raise Refusal(413, f"The body is larger than {limit:,} bytes")
    return {"type": "http.request", "body": bytes(body)}
