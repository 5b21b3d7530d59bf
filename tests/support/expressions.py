"""Runs one expression from its text, by way of the stored form of a program."""

import pickle

from policy_check.expr.budget import Budget
from policy_check.expr.compiler import Program
from policy_check.expr.parser import parse
from policy_check.expr.runtime import Module


def load(program, budget=None):
    return Module(pickle.loads(pickle.dumps(program.build())), budget or Budget())


def run(node, budget=None, /, **names):
    program = Program(names, {})
    program.define("main", [], node)
    module = load(program, budget)
    with module.budget.renewed():
        return module.call("main", names)


def evaluate(text, budget=None, /, **names):
    return run(parse(text), budget, **names)


def typed(value):
    """The value with its types spelt out, since Python's `==` takes true, 1 and 1.0 for one another."""
    if isinstance(value, list):
        return [typed(item) for item in value]
    if isinstance(value, dict):
        return {key: typed(item) for key, item in value.items()}
    return repr(value)


def marked(text, span):
    """The part of the text that an error points at."""
    _, start, end = span
    return text[start:end]
