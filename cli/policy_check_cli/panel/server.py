"""Putting the panel together, and listening."""

from __future__ import annotations

import os
import secrets
import socket
import sys

import uvicorn
from starlette.applications import Starlette
from starlette.types import ASGIApp

from policy_check.base.errors import UsageError
from policy_check_cli.output import say
from policy_check_cli.panel.guard import Guard
from policy_check_cli.panel.pages import Pages
from policy_check_cli.panel.policy_routes import policy_routes
from policy_check_cli.panel.site import Site

LOOPBACK = "127.0.0.1"


def application(site: Site, token: str) -> ASGIApp:
    pages = Pages(site, token)
    return Guard(Starlette(routes=[*pages.routes(), policy_routes(site)], exception_handlers=pages.handlers()), token)


def listen(site: Site, port: int) -> None:
    """Serves until Ctrl-C. A request that has begun is finished first."""
    token = secrets.token_urlsafe(24)
    log_level = "info" if os.environ.get("POLICY_CHECK_DEBUG") else "critical"
    config = uvicorn.Config(
        application(site, token), log_level=log_level, access_log=False, lifespan="off", ws="none", proxy_headers=False
    )
    with _open_listener(port) as listener:
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}"
        say(f"Serving {site.target} until Ctrl-C, at", f"  {address}")
        sys.stdout.flush()
        uvicorn.Server(config).run([listener])


def _open_listener(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise UsageError(f"cannot listen on port {port}: {cause}", "leave out --port for a free one") from error
