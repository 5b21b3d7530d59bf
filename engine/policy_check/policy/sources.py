"""Compiling sources. A source's definition gives the paths to read; the evaluator reads them."""

from __future__ import annotations

from policy_check.expr import nodes
from policy_check.policy.definitions import Definitions
from policy_check.policy.lowering import NOTHING, NULL, Clause, Lowering, only_if
from policy_check.policy.model import Source
from policy_check.policy.places import Place
from policy_check.snapshot.snapshot import KINDS as FILE_KINDS

KINDS = (*FILE_KINDS, "git", "env")


def define_source(definitions: Definitions, name: str, place: Place) -> Source:
    """Defines a source. Whether it may leave the target is decided once the policy is linked."""
    clause, lower = Clause([place]), definitions.lower
    what = clause.one_of(*KINDS)
    if what is None:
        raise place.key_error("this source does not say what to read", f"give it one of {', '.join(KINDS)}")
    kind = str(what.keys[-1])
    if kind in FILE_KINDS:
        paths = [_path_parts(lower, path, place.get("root")) for path in place.each(kind)]
        body = lower.listed(clause, nodes.ListOf(tuple(parts for parts, _ in paths)))
        many = isinstance(what.value, list) or clause.items is not None or paths[0][1]
        if root := place.find("root"):
            has_root = nodes.Binary("!=", lower.expression(root), NULL)
            body = only_if([has_root], body, NOTHING)
    elif misplaced := place.find("root") or place.find("partial"):
        raise misplaced.key_error(f"a `{kind}` source has no paths")
    elif clause.items:
        raise clause.items.key_error(f"a `{kind}` source is asked once, not for each item")
    else:
        body = lower.listed(clause, lower.template(place.child("of")) if place.has("of") else NULL)
        many = False
    definitions.add(name, place, body, kind="sources")
    if kind != "records" and (strict := place.find("strict")):
        raise strict.key_error("only a `records` source can be `strict`")
    argument = None if kind in FILE_KINDS else what.value
    return Source(
        kind,
        argument,
        many,
        place.get("private", False),
        granted=False,
        strict=place.get("strict"),
        root=place.get("root"),
        partial=place.get("partial", False),
    )


def _path_parts(lower: Lowering, place: Place, root: str | None) -> tuple[nodes.Node, bool]:
    """The path's pieces, each marked as glob or plain, and whether any is a glob. A `*` from data is plain."""
    template = lower.template(place)
    parts = template.parts if isinstance(template, nodes.Template) else (template,)
    parts = (f"${root}/", *parts) if root else parts
    is_glob = any(isinstance(part, str) and ("*" in part or "?" in part) for part in parts)
    pairs = (nodes.ListOf((nodes.Template((p,)), nodes.Constant(is_glob and isinstance(p, str)))) for p in parts)
    return nodes.ListOf(tuple(pairs)), is_glob
