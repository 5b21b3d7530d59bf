"""All the streams of a policy, and which of them each state and each rule with `on` belongs to."""

from __future__ import annotations

from collections.abc import Collection

from policy_check.base.errors import did_you_mean
from policy_check.expr import nodes
from policy_check.policy.definitions import Definitions
from policy_check.policy.lowering import Clause
from policy_check.policy.model import Rule
from policy_check.policy.outline import Outline
from policy_check.policy.places import Place
from policy_check.policy.stream_model import Stream
from policy_check.policy.streams.compilation import StreamCompilation
from policy_check.policy.trust import is_internal


class StreamSet:
    """Use in this order: `add_check` for each check, link the definitions, then `compile`."""

    def __init__(self, definitions: Definitions, outline: Outline) -> None:
        self._streams = outline["streams"]
        self._default = next((name for name, place in self._streams.items() if not is_internal(place)), None)
        self._stream_of_rule = {
            rule.get("code"): self._stream_of(rule) for rule in outline.rules if _runs_on_records(rule)
        }
        self._compilations = {name: StreamCompilation(definitions, outline, name) for name in self._streams}
        for name, place in outline["state"].items():
            if not (stream := self._stream_of(place)):
                raise place.key_error("there is no stream to update this state", "declare one under `streams`")
            codes = [code for code, own in self._stream_of_rule.items() if own == stream]
            self._compilations[stream].add_state(name, place, codes)

    def add_check(self, key: str, clause: Clause, raw_finding: dict[str, nodes.Node]) -> bool:
        """Defines the check if it runs on records, and returns whether it does."""
        rule = clause.places[0]
        if not (on := clause.find("on")):
            _refuse_keys_for_records(clause)
            return False
        if not (stream := self._stream_of_rule[rule.get("code")]):
            raise on.key_error("there is no stream for this to run on", "declare one under `streams`")
        for required in rule.each("requires"):
            if self._stream_of_rule.get(required.value, stream) != stream:
                raise required.error(f"{required.value} runs on the records of another stream")
        self._compilations[stream].add_check(key, clause, raw_finding)
        return True

    def compile(self, rules: Collection[Rule]) -> dict[str, Stream]:
        return {name: compilation.stream(rules) for name, compilation in self._compilations.items()}

    def _stream_of(self, owner: Place) -> str | None:
        if not (named := owner.find("stream")):
            return self._default
        if named.value not in self._streams:
            raise named.error(f"there is no stream `{named.value}`", did_you_mean(named.value, self._streams))
        return str(named.value)


def _runs_on_records(rule: Place) -> bool:
    return any(place.has("on") for place in (rule, *rule.each("checks")))


def _refuse_keys_for_records(check: Clause) -> None:
    """Refuses keys that suit only a check on records, in a check that is not one."""
    rule, own = check.places[0], check.places[-1]
    if own.has("settle") or (rule.has("settle") and not _runs_on_records(rule)):
        raise (own.find("settle") or rule.child("settle")).key_error("only a finding on a record is settled later")
    if _runs_on_records(rule):
        return
    if isinstance(rule.get("final"), str):
        raise rule.child("final").error("without `on`, this is `true` or `false`")
    if rule.has("stream"):
        raise rule.child("stream").key_error("only a rule with `on` runs on a stream")
