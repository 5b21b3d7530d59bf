"""The panel's own pages. A GET only looks. A POST records a run, and may change the target."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from policy_check.audit.run_changes import explain_run
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.job import Job
from policy_check.policy.model import flag_of
from policy_check.repair.commit.approval import PlanChangedError
from policy_check.report import html
from policy_check_cli.audit_text import CAUSES, change_row
from policy_check_cli.panel.chart import Chart
from policy_check_cli.panel.checks import ShownCheck
from policy_check_cli.panel.choices import MAX_CHOICES, Choice, choice_of, offers, with_buttons
from policy_check_cli.panel.listing import Filters, Listing
from policy_check_cli.panel.site import Site

Query = QueryParams
CONFLICT = 409


class Pages:
    def __init__(self, site: Site, token: str) -> None:
        self._site = site
        self._token = token
        self._templates = html.template_environment(__package__)
        self._templates.globals |= {"link": self._link, "token": token, "target": site.target}
        self._templates.globals |= {"with_buttons": with_buttons, "choice_of": choice_of, "MAX_CHOICES": MAX_CHOICES}
        self._templates.globals |= {
            "change_row": change_row,
            "CAUSES": CAUSES,
            "repair_descriptions": _repair_descriptions,
        }
        self._templates.filters["flag"] = flag_of

    def routes(self) -> list[Route]:
        return [
            self._route("GET", "/", self._findings),
            self._route("GET", "/repair", self._plan),
            self._route("POST", "/repair", self._repair),
            self._route("POST", "/check", self._check),
            self._route("GET", "/undo", self._undo_preview),
            self._route("POST", "/undo", self._undo),
            self._route("GET", "/history", self._history),
            Route("/panel.css", Response(html.style_sheet() + _static("panel.css"), media_type="text/css")),
            Route("/panel.js", Response(_static("panel.js"), media_type="text/javascript")),
            Route("/icon.svg", Response(_static("icon.svg"), media_type="image/svg+xml")),
        ]

    def handlers(self) -> dict[Any, Callable[[Request, Exception], Response]]:
        return dict.fromkeys((PolicyCheckError, HTTPException, Exception), self._problem)

    def _findings(self, query: Query) -> Response:
        """The address of a run shows that run. Any other shows the target as it is, and records nothing."""
        site, run_id, choice = self._site, query.get("run"), Choice.from_query(query)
        check = site.shown(run_id or query.get("view")) or (site.past(run_id) if run_id else site.check(choice.mode))
        report, changes, can_undo = check.report, None, False
        try:
            can_undo = bool(report.repairs_performed) and site.can_undo(report.run_id)
        except PolicyCheckError as error:
            # The repair was made, so the page of a problem would mislead.
            report = report._replace(notices=[f"this cannot be undone: {error}", *report.notices])
        if check.record:
            try:
                changes = explain_run(report.run_id)
            except PolicyCheckError as error:
                report = report._replace(
                    notices=[f"this cannot be compared with the run before: {error}", *report.notices]
                )
        values = {
            "listing": Listing(check, query),
            "changes": changes,
            "can_undo": can_undo,
            "focus": query.get("focus"),
        }
        return self._page("findings", 200, check=check, report=report, choice=choice, jobs=self._jobs(), **values)

    def _check(self, query: Query) -> Response:
        choice = Choice.from_query(query)
        check = self._site.check(choice.mode, record=True)
        return self._to_findings(check, mode=choice.mode, **Filters.from_query(query)._asdict())

    def _plan(self, query: Query, *, refused: bool = False) -> Response:
        choice, jobs = Choice.from_query(query), self._site.jobs()
        plan = self._site.plan(choice)
        has_unsafe = any(not repair.safe for job in jobs for repair in job.policy.repairs.values())
        values = {"offers": offers(plan, jobs, choice), "has_unsafe": has_unsafe, "focus": query.get("focus")}
        return self._page(
            "plan", CONFLICT if refused else 200, plan=plan, choice=choice, jobs=jobs, refused=refused, **values
        )

    def _repair(self, query: Query) -> Response:
        choice = Choice.from_query(query)
        try:
            return self._to_findings(self._site.repair(query.get("plan", ""), choice), mode=choice.mode)
        except PlanChangedError:
            return self._plan(query, refused=True)

    def _undo_preview(self, query: Query) -> Response:
        return self._page(
            "undo", undone=self._site.undo(query.get("repair", ""), partial=True, dry_run=True), is_done=False
        )

    def _undo(self, query: Query) -> Response:
        """The answer does not depend on a check, which may fail although the undo did not."""
        undone = self._site.undo(query.get("repair", ""), partial="partial" in query, dry_run=False)
        try:
            check, problem = self._site.check(record=True), None
        except PolicyCheckError as error:
            check, problem = None, str(error)
        return self._page("undo", undone=undone, is_done=True, check=check, problem=problem)

    def _history(self, _query: Query) -> Response:
        return self._page("history", chart=Chart(self._site.history()), undoable=self._site.undoable())

    def _jobs(self) -> list[Job]:
        """A past run can be read even while today's policy does not load."""
        with suppress(PolicyCheckError):
            return self._site.jobs()
        return []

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

    def _to_findings(self, check: ShownCheck, **query: object) -> Response:
        return RedirectResponse(self._link("/", **check.address, **query), 303)

    def _link(self, path: str, **query: object) -> str:
        given = {key: value for key, value in query.items() if value} | {"token": self._token}
        return f"{path}?{urlencode(given, doseq=True)}"


def _repair_descriptions(jobs: list[Job]) -> dict[str, str]:
    return {name: repair.description for job in jobs for name, repair in job.policy.repairs.items()}


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")
