"""Which file, rules and state a pass needs. Whatever nothing reads is left out, and costs nothing."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from policy_check.base.errors import EvaluationError, PolicyCheckError
from policy_check.evaluate.environment import Environment
from policy_check.expr.values import describe
from policy_check.policy.model import Mode, Policy, Rule
from policy_check.policy.stream_model import Stream
from policy_check.snapshot.records.document import Records


class Selection(NamedTuple):
    stream: Stream
    rules: tuple[Rule, ...]
    """Those with a check on records."""
    reported: frozenset[str]
    """The codes of the rules that run for their own sake, and not only because something requires them."""
    state: frozenset[str]
    inputs: frozenset[str]
    pass_inputs: frozenset[str]
    """Those inputs that are read before the last record is."""

    @property
    def needs_whole_pass(self) -> bool:
        return bool(self.rules) or any(self.stream.state[name].from_end is None for name in self.state)


def select(
    policy: Policy, stream: Stream, reported: Collection[str], keys: Iterable[str] = (), state: Iterable[str] = ()
) -> Selection:
    """What it takes to run some rules, to evaluate some outputs or repairs (by their keys), and to know some state."""
    codes, state, keys = set(reported), set(state), set(keys)
    while True:
        rules = [rule for rule in policy.rules if rule.code in codes]
        keys |= {key for rule in rules for key in rule.keys}
        needs = [stream.needs[key] for key in keys if key in stream.needs]
        state.update(*(each.state for each in needs))
        updates = [update for update in stream.updates if update.state in state]
        required = set[str]().union(*(rule.requires for rule in rules), *(update.requires for update in updates))
        read = {name for update in updates for name in update.trigger.state}
        if required <= codes and read <= state:
            break
        codes, state = codes | required, state | read
    in_pass = (stream.needs[key] for key in (keys & stream.checks.keys()) | state)
    return Selection(
        stream=stream,
        rules=tuple(rule for rule in rules if any(check.key in stream.checks for check in rule.checks)),
        reported=frozenset(reported),
        state=frozenset(state),
        inputs=frozenset().union(*(each.inputs for each in needs)),
        pass_inputs=frozenset().union(*(each.inputs for each in in_pass)),
    )


def output_keys(modes: Iterable[Mode]) -> list[str]:
    return [key for mode in modes for key in mode.keys]


def files_in(environment: Environment) -> list[Records]:
    """The logs of a scope's item. An error here comes up again, and is reported, when the item is checked."""
    files = []
    for stream in environment.context.policy.streams_in(environment.scope):
        with suppress(PolicyCheckError):
            if (file := file_of(environment, stream)) and file.size is not None:
                files.append(file)
    return files


def file_of(environment: Environment, stream: Stream) -> Records | None:
    file = environment.evaluate(stream.name)
    if file is not None and not isinstance(file, Records):
        raise EvaluationError(f"`{stream.name}` must be `from` a file of a `records` source, not {describe(file)}")
    if file is not None:
        file.note_read()
    return file
