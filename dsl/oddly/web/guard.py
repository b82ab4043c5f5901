"""The guard keeps other sites and other users out.

Any site that a person visits can send requests to their own machine. It cannot read the replies, unless it makes its
own name point there, and then `Host` gives it away. So only the page can read the token, which running needs.

Other users of the machine can connect too. Linux lists the owner of each socket, so there they are refused the token.
"""

import os
import platform
import secrets
import socket
import sys
from contextlib import suppress
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-{}'; font-src 'self'; img-src 'self' blob:; "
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
SOCKET_TABLES = [Path("/proc/net/tcp"), Path("/proc/net/tcp6")]
ESTABLISHED = "01"
OTHER_USER = (
    "This Oddly was started by another user of this computer. Start your own with `oddly serve --port N`, "
    "or have this one started with `--any-user`."
)


class Guard:
    """The guard checks each request, and puts a `nonce` in its state for the styles that the editor makes."""

    def __init__(self, app: ASGIApp, port: int, *, any_user: bool) -> None:
        self.app, self.port, self.any_user = app, port, any_user
        self.hosts = {f"{name}:{port}".removesuffix(":80") for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        nonce = scope.setdefault("state", {})["nonce"] = secrets.token_urlsafe()

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS | {"Content-Security-Policy": POLICY.format(nonce)})
            await send(message)

        refusal = self._refusal(scope)
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> str | None:
        """This gives the reason why a request is not answered, if there is one."""
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        if headers.get("host") not in self.hosts or headers.get("origin", own) != own:
            return f"Oddly answers only its own page, at http://127.0.0.1:{self.port}/."
        # Looking a socket up takes milliseconds. `/ask` needs the token anyway, and the files are no secret.
        if self.any_user or scope["path"].startswith(("/ask", "/static/")):
            return None
        return OTHER_USER if _is_from_another_user(scope["client"], scope["server"]) else None


def _is_from_another_user(client: tuple[str, int], server: tuple[str, int]) -> bool:
    """A connection is another user's if the system lists sockets, and it is not among this user's or root's."""
    # Under WSL the browser runs in Windows, whose sockets are not listed.
    if sys.platform != "linux" or "microsoft" in platform.release().lower():
        return False
    rows = []
    for table in SOCKET_TABLES:
        with suppress(OSError):
            rows += [line.split() for line in table.read_text().splitlines()[1:]]
    near, far = _as_listed(client), _as_listed(server)
    for _, local, remote, state, _, _, _, user, *_ in rows:
        # An IPv6 socket that reaches 127.0.0.1 is listed with a prefix before each address.
        if local.endswith(near) and remote.endswith(far) and state == ESTABLISHED:
            return int(user) not in (os.geteuid(), 0)
    return bool(rows)


def _as_listed(address: tuple[str, int]) -> str:
    """This writes an IPv4 address and its port as Linux's tables of sockets do."""
    host, port = address
    return f"{int.from_bytes(socket.inet_aton(host), sys.byteorder):08X}:{port:04X}"
