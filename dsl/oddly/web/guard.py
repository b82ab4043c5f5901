"""Keeping other sites out.

Any site that a person visits can send requests to their own machine. It cannot read the replies, unless it makes its
own name point there, and then `Host` gives it away. So only the page can read the token, which running needs.
"""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; font-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
HEADERS = {
    "Cache-Control": "no-cache",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """It puts a `nonce` in each request's state, for the styles that the editor makes."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app, self.port = app, port
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        nonce = scope.setdefault("state", {})["nonce"] = secrets.token_urlsafe()

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS | {"Content-Security-Policy": POLICY.format(nonce)})
            await send(message)

        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        is_own = headers.get("host") in self.hosts and headers.get("origin", own) == own
        refusal = PlainTextResponse(f"Oddly answers only its own page, at http://127.0.0.1:{self.port}/.", 403)
        await (self.app if is_own else refusal)(scope, receive, send_guarded)
