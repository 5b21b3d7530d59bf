"""The commands that need more than a plain install."""

from __future__ import annotations

from importlib.util import find_spec

from policy_check.base.errors import UsageError

MODULES = {"panel": ("jinja2", "starlette", "uvicorn"), "mcp": ("mcp", "mcp_types")}


def require_extra(extra: str) -> None:
    if not all(map(find_spec, MODULES[extra])):
        hint = f'in a checkout of policy-check, run: pip install ".[{extra}]"'
        raise UsageError(f"this command needs the `{extra}` extra", hint)
