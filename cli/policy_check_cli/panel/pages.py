"""The panel's own pages. A GET only looks; a POST changes the target, and then sends the browser to the findings."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from policy_check.base.errors import PolicyCheckError
from policy_check.policy.model import flag_of
from policy_check.repair.commit.approval import PlanChangedError
from policy_check.report import html
from policy_check.report.model import Report
from policy_check_cli.panel.chart import Chart
from policy_check_cli.panel.listing import Listing
from policy_check_cli.panel.site import Site

Query = Mapping[str, str]
CONFLICT = 409


class Pages:
    def __init__(self, site: Site, token: str) -> None:
        self._site = site
        self._token = token
        self._templates = html.template_environment(__package__)
        self._templates.globals |= {"link": self._link, "token": token, "target": site.target}
        self._templates.filters["flag"] = flag_of

    def routes(self) -> list[Route]:
        return [
            self._route("GET", "/", self._findings),
            self._route("GET", "/repair", self._plan),
            self._route("POST", "/repair", self._repair),
            self._route("POST", "/undo", self._undo),
            self._route("GET", "/history", self._history),
            Route("/panel.css", Response(html.style_sheet() + _static("panel.css"), media_type="text/css")),
            Route("/panel.js", Response(_static("panel.js"), media_type="text/javascript")),
            Route("/icon.svg", Response(_static("icon.svg"), media_type="image/svg+xml")),
        ]

    def handlers(self) -> dict[Any, Callable[[Request, Exception], Response]]:
        return dict.fromkeys((PolicyCheckError, HTTPException, Exception), self._problem)

    def _findings(self, query: Query) -> Response:
        report = self._site.report(query.get("run"))
        try:
            can_undo = bool(report.repairs_performed) and self._site.can_undo(report.run_id)
        except PolicyCheckError as error:
            # The repair was made, so the page of a problem would mislead.
            can_undo, report = False, report._replace(notices=[f"this cannot be undone: {error}", *report.notices])
        return self._page("findings", report=report, listing=Listing(report, query), can_undo=can_undo)

    def _plan(self, query: Query, *, refused: bool = False) -> Response:
        unsafe = "unsafe" in query
        has_unsafe = any(not repair.safe for job in self._site.jobs() for repair in job.policy.repairs.values())
        plan = self._site.plan(unsafe=unsafe)
        status = CONFLICT if refused else 200
        return self._page("plan", status, plan=plan, unsafe=unsafe, has_unsafe=has_unsafe, refused=refused)

    def _repair(self, query: Query) -> Response:
        try:
            return self._to_findings(self._site.repair(query.get("plan", ""), unsafe="unsafe" in query))
        except PlanChangedError:
            return self._plan(query, refused=True)

    def _undo(self, query: Query) -> Response:
        return self._to_findings(self._site.undo(query.get("repair", "")))

    def _history(self, _query: Query) -> Response:
        return self._page("history", chart=Chart(self._site.history()), undoable=self._site.undoable())

    def _problem(self, _request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return self._page("problem", error.status_code, problem=error.detail)
        if isinstance(error, PolicyCheckError):
            return self._page("problem", CONFLICT, problem=str(error))
        return self._page("problem", 500, problem=f"internal error: {error!r}; please report it")

    def _route(self, method: str, path: str, answer: Callable[[Query], Response]) -> Route:
        def endpoint(request: Request) -> Response:
            with self._site.lock:
                return answer(request.query_params)

        return Route(path, endpoint, methods=[method])

    def _page(self, name: str, status: int = 200, **values: Any) -> Response:
        return HTMLResponse(self._templates.get_template(f"{name}.html").render(page=name, **values), status)

    def _to_findings(self, report: Report) -> Response:
        return RedirectResponse(self._link("/", run=report.run_id), 303)

    def _link(self, path: str, **query: object) -> str:
        return f"{path}?{urlencode({key: value for key, value in query.items() if value} | {'token': self._token})}"


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")
