"""The routes that the served policies declare, which answer in JSON."""

from __future__ import annotations

import json
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route as Endpoint

from policy_check.base.errors import AccessError, PolicyCheckError, UsageError
from policy_check.policy.model import Route
from policy_check.policy.values import from_text
from policy_check.report.formats import json_text
from policy_check.run.routes import failure_reply, reply_to
from policy_check.tree.disk import DiskTree
from policy_check_cli.panel.site import Site

MAX_BODY_BYTES = 64 * 1024
METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]


def policy_routes(site: Site) -> Endpoint:
    """One endpoint for every path of two or more parts, since the policies may change while the panel runs."""

    async def endpoint(request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                break
        return await run_in_threadpool(answer, request, body)

    def answer(request: Request, body: bytes) -> Response:
        with site.lock:
            try:
                return _answer(site, request, body)
            except PolicyCheckError as error:
                return _json({"error": str(error)}, 500)

    return Endpoint("/{first}/{rest:path}", endpoint, methods=METHODS)


def _answer(site: Site, request: Request, body: bytes) -> Response:
    declared = [(job, route) for job in site.jobs() for route in job.policy.routes.values()]
    by_method = {route.method: (job, route) for job, route in reversed(declared) if route.path == request.url.path}
    if not by_method:
        return _json({"error": "no policy has this route"}, 404)
    if request.method not in by_method:
        allowed = ", ".join(sorted(by_method))
        return _json({"error": f"this route takes {allowed}"}, 405, Allow=allowed)
    job, route = by_method[request.method]
    if route.repairs:
        site.forget()
    tree = DiskTree()
    try:
        return _json(reply_to(job, tree, route, _inputs(route, request, body)), 200)
    except PolicyCheckError as error:
        status = 403 if isinstance(error, AccessError) else route.failure_status
        return _json(failure_reply(job, tree, route, error), status)


def _inputs(route: Route, request: Request, body: bytes) -> dict[str, Any]:
    if route.method == "GET":
        query = request.query_params
        return {name: from_text(query[name], wanted) for name, wanted in route.inputs.items() if name in query}
    if len(body) > MAX_BODY_BYTES:
        raise UsageError(f"the body is larger than {MAX_BODY_BYTES:,} bytes")
    try:
        inputs = json.loads(body or "{}")
    except (ValueError, RecursionError):
        inputs = None
    if not isinstance(inputs, dict):
        raise UsageError("the body is not a JSON object")
    return inputs


def _json(value: Any, status: int, **headers: str) -> Response:
    return Response(json_text(value), status, headers, media_type="application/json")
