"""`oddly serve` serves the page's files, and carries the page's requests to the workers.

`POST /ask` takes a request for `answer`, and gives lines of JSON: any notes, and then the reply. Hanging up stops the
work. `GET /token` gives what must go with that, and tells the page that the server is still there.
"""

import asyncio
import errno
import json
import secrets
import signal
import socket
import webbrowser
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

from oddly.base import Limits, OddlyError
from oddly.base.platform import Executor, in_background, threads
from oddly.web.guard import Guard
from oddly.web.pool import MOST_THREADS, WorkerPool
from oddly.web.problems import problems

STATIC = Path(__file__).with_name("static")
BYTES_OF_A_BYTE = 6  # of a program, at most, as JSON or as a file in base 64
TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
    ".woff2": "font/woff2",
}


class PageFiles(StaticFiles):
    """A file's type comes from `TYPES`, since the machine's own table may call a script plain text."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Content-Type"] = TYPES.get(Path(path).suffix, "application/octet-stream")
        return response


def serve(port: int, limits: Limits, *, browse: bool, any_user: bool) -> None:
    """The page is served on this machine's `port` until Ctrl-C."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _listener(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        print(f"Oddly is at {address}\nPress Ctrl-C to stop it.", flush=True)
        if browse:  # a browser that runs in the terminal does not return
            in_background(lambda: webbrowser.open(address))
        with threads(MOST_THREADS) as executor:
            asyncio.run(_serve(listener, limits, any_user, executor))


def _listener(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise OddlyError(
                f"Cannot listen on port {port}: {error.strerror}.", "Choose another with --port."
            ) from None
        hint = f"If Oddly is running already, open http://127.0.0.1:{port}/. Otherwise choose another with --port."
        raise OddlyError(f"Port {port} is in use.", hint) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply's last line waits 40 ms
    return listener


async def _serve(listener: socket.socket, limits: Limits, any_user: bool, executor: Executor) -> None:
    pool = WorkerPool(limits, executor)

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            pool.close()  # or it would wait for every program to end
            await super().shutdown(sockets)

    app = Guard(_application(pool, limits), listener.getsockname()[1], any_user=any_user)
    # With `proxy_headers`, a client could say that it is at another address, and the guard would look that one up.
    config = uvicorn.Config(
        app, lifespan="off", ws="none", proxy_headers=False, log_level="error", timeout_graceful_shutdown=2
    )
    try:
        await Server(config).serve([listener])
    finally:
        pool.close()


def _application(pool: WorkerPool, limits: Limits) -> Starlette:
    secret = secrets.token_urlsafe()

    async def page(request: Request) -> Response:
        return HTMLResponse((STATIC / "index.html").read_text("utf-8").replace("{nonce}", request.state.nonce))

    async def token(_: Request) -> Response:
        return JSONResponse({"token": secret})

    async def ask(request: Request) -> Response:
        if not secrets.compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {secret}".encode()):
            return PlainTextResponse("The token is missing or out of date.", 401, {"WWW-Authenticate": "Bearer"})
        try:
            asked = await request.json()
            line, topic = json.dumps(asked), str(asked.get("run"))
        except (ValueError, AttributeError, RecursionError, ClientDisconnect):
            return PlainTextResponse("A request is one JSON object.", 400)
        # From 2.4, Starlette does not listen for a hang-up but waits for a write to fail, and the work would go on.
        request.scope["asgi"] = request.scope["asgi"] | {"spec_version": "2.3"}
        return StreamingResponse(_lines(pool, line, topic), media_type="application/x-ndjson")

    routes = [Route("/", page), Route("/token", token), Route("/ask", ask, methods=["POST"])]
    most = int(BYTES_OF_A_BYTE * limits.source) + 2000
    return Starlette(routes=[*routes, Mount("/static", PageFiles(directory=STATIC))], max_body_size=most)


async def _lines(pool: WorkerPool, request: str, topic: str) -> AsyncIterator[str]:
    try:
        async with aclosing(pool.answer(request, topic)) as lines:
            async for line in lines:
                yield line
    except OddlyError as error:
        yield json.dumps({"reply": problems(error)}) + "\n"
