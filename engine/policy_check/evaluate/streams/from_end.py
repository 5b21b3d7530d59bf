"""Finding the final value of a `from_end` state by reading only as much of the log's end as it takes."""

from __future__ import annotations

from typing import Any

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.streams.selection import Selection
from policy_check.evaluate.streams.single_pass import StreamPass
from policy_check.expr.runtime import UNSET
from policy_check.snapshot.records.document import Records
from policy_check.snapshot.records.tails import Tails


def last_value(environment: Environment, file: Records, selection: Selection) -> Any:
    """The value that the last update sets. UNSET after a failure or a fault, for a whole pass to report with its line.

    The selection holds one state. Longer and longer tails are read forwards, until one of them sets it.
    """
    stream, (name,) = selection.stream, selection.state
    state, context = stream.state[name], environment.context
    stream_pass = StreamPass(environment, file, selection)
    stream_pass.unset(name)
    with file.reading() as content:
        tails = Tails(file, content, state.from_end or (), header=stream.header, remember=context.remember)
        for tail in tails:
            stream_pass.feed(tail)
            if stream_pass.state_errors or stream_pass.state(name) is not UNSET:
                break
        tails.save_gap()
    faults = (*stream_pass.unread, *tails.faults)
    if stream_pass.state_errors or not all(file.snapshot.is_handled(file.absolute_path, fault) for fault in faults):
        return UNSET
    return state.initial if stream_pass.state(name) is UNSET else stream_pass.state(name)
