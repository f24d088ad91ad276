"""Starting the workers and the web server, and stopping them."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from typing import Any

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from termweave.server import deepl, glossaries, native
from termweave.server.guard import Guard, refusal_response
from termweave.server.limits import Refusal
from termweave.server.parameters import described
from termweave.server.queue import Queue, Worker
from termweave.server.service import Service
from termweave.server.store import GlossaryStore
from termweave.server.worker import Setup
from termweave.version import __version__
from termweave.workers import core_count

logger = logging.getLogger(__name__)
MOST_WORKERS = 4  # by default: each holds its own copy of the models


def serve(setup: Setup, host: str, port: int, key: str, seconds: float, count: int | None) -> None:
    """Answer until SIGTERM or Ctrl-C, and then finish what is in flight."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server((host, port), family=family))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        store, most = GlossaryStore(setup.data), count or min(core_count(), MOST_WORKERS)
        # The first converts the models, and tells whether they gain from more processes.
        workers = [Worker(setup, core_count())]
        stack.callback(_stop, workers)
        pairs, scales = workers[0].ready()
        if most > 1 and (count or scales):
            workers[0].stop()
            workers[:] = [Worker(setup, max(1, core_count() // most)) for _ in range(most)]
            for worker in workers:
                worker.ready()
        app = make_app(Service(pairs, store, Queue(workers, seconds)), key)
        address = f"[{host}]" if ":" in host else host
        served = ", ".join(map("-".join, pairs))
        logger.info(f"serving {served} at http://{address}:{listener.getsockname()[1]}")
        # The access log is off, since an address may hold the text.
        options: dict[str, Any] = {"log_level": "warning", "access_log": False, "ws": "none"}
        config = uvicorn.Config(app, timeout_graceful_shutdown=int(seconds) + 1, **options)
        uvicorn.Server(config).run([listener])


def _stop(workers: list[Worker]) -> None:
    for worker in workers:
        worker.stop()


def make_app(service: Service, key: str) -> FastAPI:
    @asynccontextmanager
    async def feeding(_: FastAPI) -> AsyncIterator[None]:
        task = asyncio.create_task(service.queue.run())
        yield
        task.cancel()

    app = FastAPI(title="termweave", version=__version__, lifespan=feeding, redoc_url=None)
    app.state.service = service
    for module in (native, deepl, glossaries):
        app.include_router(module.router)
    for kind in (Refusal, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _as_deepl_error)
    app.add_middleware(Guard, key=key)
    return app


async def _as_deepl_error(_: Request, error: Any) -> Response:
    if isinstance(error, RequestValidationError):
        error = Refusal(400, described(error.errors()))
    elif isinstance(error, HTTPException):
        error = Refusal(error.status_code, error.detail)
    return refusal_response(error)
