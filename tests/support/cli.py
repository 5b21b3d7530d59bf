"""Calling the command line in this process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from policy_check_cli.main import main


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)

    @property
    def findings(self):
        return [*self.json["errors"], *self.json["warnings"], *self.json["info"]]

    @property
    def codes(self):
        return [finding["code"] for finding in self.findings]


def run(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = main([str(argument) for argument in arguments])
    return Result(status, out.getvalue(), err.getvalue())


def run_json(*arguments):
    return run(*arguments, "--format", "json")
