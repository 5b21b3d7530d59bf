"""Checks each request's host, origin and token, and adds security headers to each response."""

from __future__ import annotations

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port is allowed, so that it can be forwarded. Checking the name stops DNS rebinding.
OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    # Under `no-referrer`, a browser would send the panel's own forms with a null Origin.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token is in every link and never in a cookie, which browsers would send to this machine's other ports too."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(HTTPConnection(scope))
        app = PlainTextResponse(f"Refused: {refusal}.\n", 403) if refusal else self._app
        await app(scope, receive, send_with_headers)

    def _refusal(self, request: HTTPConnection) -> str | None:
        host = request.headers.get("host", "")
        if not OWN_HOST.fullmatch(host):
            return "the panel answers only as 127.0.0.1 or localhost"
        if request.headers.get("origin") not in (None, f"http://{host}"):
            return "this request comes from another site"
        token = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if not secrets.compare_digest(token.encode(), self._token):
            return "the token is missing or wrong; use the address that `policy-check serve` printed when it started"
        return None
