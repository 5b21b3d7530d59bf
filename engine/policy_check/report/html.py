"""A report as one HTML page that needs no other file and runs no script. The panel uses the same macros."""

from __future__ import annotations

import base64
import hashlib
from importlib.resources import files

import jinja2

from policy_check.report import wording
from policy_check.report.groups import groups_of
from policy_check.report.model import SEVERITIES, Report, RuleStamp
from policy_check.report.printable import counted, printable

MAX_UNFOLDED = 20
"""A rule with more findings starts folded, so that it does not bury the others."""


def as_html(report: Report) -> str:
    return page("report.html", report=report)


def page(template: str, **values: object) -> str:
    style = style_sheet()
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    return template_environment().get_template(template).render(style=style, style_digest=digest, **values) + "\n"


def template_environment(*packages: str) -> jinja2.Environment:
    """An environment with the report's templates, and those in the `templates` folder of each package."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in (*packages, __package__)]),
        autoescape=True,
        finalize=_without_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"wording": wording, "SEVERITIES": SEVERITIES, "MAX_UNFOLDED": MAX_UNFOLDED}
    environment.globals |= {"groups_of": groups_of, "rules_by_code": _rules_by_code}
    environment.filters |= {"counted": counted, "grouped": "{:,}".format, "folder_name": _folder_name}
    return environment


def style_sheet() -> str:
    return files(__package__).joinpath("templates", "report.css").read_text(encoding="utf-8")


def _rules_by_code(report: Report) -> dict[tuple[str, str], RuleStamp]:
    return {(rule.policy, rule.code): rule for rule in report.rules_involved()}


def _folder_name(path: str) -> str:
    return path.rpartition("/")[2] or path


def _without_controls(value: object) -> object:
    """Jinja escapes markup, but lets control characters through."""
    return printable(value, keep_lines=True) if isinstance(value, str) and not hasattr(value, "__html__") else value
