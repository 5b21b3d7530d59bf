"""Compiling a policy's routes: the requests that the panel answers for it."""

from __future__ import annotations

from policy_check.policy.definitions import Definitions
from policy_check.policy.model import Output, Route, ValueType
from policy_check.policy.outline import Outline
from policy_check.policy.places import Place

REPLY_ARGUMENTS = ("findings", "inputs", "repair")
DEFAULT_FAILURE_STATUS = 400


def define_routes(definitions: Definitions, outline: Outline) -> dict[str, Route]:
    """Defines the routes. `linked_route` fills their replies' scopes in later."""
    routes: dict[str, Route] = {}
    for name, place in outline["routes"].items():
        route = _route(definitions, name, place)
        for other_name, other in routes.items():
            if (other.method, other.path) == (route.method, route.path):
                raise place.child("path").error(f"the route `{other_name}` has this method and path already")
        routes[name] = route
    return routes


def linked_route(definitions: Definitions, route: Route) -> Route:
    for key in filter(None, (route.file, route.failure)):
        if scope := definitions.scope(key):
            raise definitions.by_key[key].place.key_error(f"this is evaluated once, so it cannot read `{scope}`")
    return route._replace(reply={key: Output(o.key, definitions.scope(o.key)) for key, o in route.reply.items()})


def _route(definitions: Definitions, name: str, place: Place) -> Route:
    def define(word: str, written: Place, *arguments: str) -> str:
        return definitions.add(f"route {name} {word}", written, definitions.lower.view(written), arguments)

    method, repairs = place.get("method", "GET"), place.get("repairs", False)
    if repairs and method != "POST":
        raise place.child("repairs").key_error("only a POST may repair", "add `method: POST`")
    file, failure = place.find("file"), place.find("failure")
    return Route(
        method=method,
        path=place.get("path"),
        inputs={key: ValueType(written.value) for key, written in place.entries("inputs")},
        file=define("file", file, "inputs") if file else None,
        repairs=repairs,
        reply={
            key: Output(define(f"reply {key}", view, *REPLY_ARGUMENTS), None) for key, view in place.entries("reply")
        },
        failure=define("failure", failure, "error") if failure else None,
        failure_status=place.get("failure_status", DEFAULT_FAILURE_STATUS),
    )
