"""Finding the final value of a `from_end` state by reading only as much of the log's end as it takes."""

from __future__ import annotations

import re
from typing import Any

from policy_check.evaluate.environment import Environment
from policy_check.evaluate.streams.selection import Selection
from policy_check.evaluate.streams.single_pass import StreamPass
from policy_check.expr.runtime import UNSET
from policy_check.snapshot.records.document import Records
from policy_check.snapshot.records.tails import lines_from, tail_starts


def last_value(environment: Environment, file: Records, selection: Selection) -> Any:
    """The value that the last update sets; UNSET if an update fails, for a whole pass to report with its line.

    The selection holds one state. Longer and longer tails are read forwards, until one of them sets it.
    """
    stream, (name,) = selection.stream, selection.state
    state, size = stream.state[name], file.stamp().size
    wanted = re.compile(b"|".join(re.escape(text.encode()) for text in state.from_end or ()))
    stream_pass = StreamPass(environment, file, selection)
    stream_pass.unset(name)
    with file.reading() as content:
        for start in tail_starts(size):
            batches = lines_from(file.new_reader(), content, start, size, header=stream.header)
            stream_pass.feed(list(filter(wanted.search, lines)) for lines in batches)
            if stream_pass.state_errors:
                return UNSET
            if (value := stream_pass.state(name)) is not UNSET:
                return value
    return state.initial
