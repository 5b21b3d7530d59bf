"""Names, and the nodes that evaluate only some of their parts: `&&`, `||`, `?:` and lazy variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from policy_check.base.errors import did_you_mean
from policy_check.expr.codegen.translator import Translator, translate
from policy_check.expr.codegen.writer import Block, Value
from policy_check.expr.errors import ExpressionError
from policy_check.expr.nodes import Conditional, Constant, Let, Logical, Name, Node

# A lazy variable's code is repeated at each read if it is this short; a closure would cost more to make than to run.
MAX_REPEATED_LINES = 30
# Longer chains of `?:` are written flat, since Python limits indentation.
_MAX_NESTED_CASES = 4


@translate.register
def _name(node: Name, code: Translator) -> Value:
    if node.name in code.scope:
        variable = code.scope[node.name]
        return variable if isinstance(variable, Value) else variable()
    if node.name in code.symbols.names:
        return code.assign(f"env[{code.constant(node.name)}]")
    if node.name in code.symbols.functions:
        raise ExpressionError(f"`{node.name}` is a function", node.span, f"call it: `{node.name}(...)`")
    known = [*code.scope, *code.symbols.names, "true", "false", "null"]
    hint = "write `null`" if node.name in ("None", "nil") else did_you_mean(node.name, known)
    raise ExpressionError(f"unknown name `{node.name}`", node.span, hint)


@translate.register
def _logical(node: Logical, code: Translator) -> Value:
    """An operand's error counts only if no other operand decides the result."""
    operands = []
    for operand in node.operands:
        with code.writing_to(nesting=1) as block:
            operands.append((block, code.condition(operand)))
    conjunction = node.operator == "&&"
    if not any(block for block, _ in operands):
        joined = (" and " if conjunction else " or ").join(value.code for _, value in operands)
        return Value(f"({joined or conjunction})", "bool")

    result, failure = code.variable(), code.variable()
    undecided = result if conjunction else f"not {result}"
    absorbs = any(block for block, _ in operands[:-1])
    if absorbs:
        code.write(f"{failure} = None")
    for position, (block, value) in enumerate(operands):
        fallible = bool(block) and position < len(operands) - 1
        with code.writing_to(block):
            code.write(f"{result} = {value}")
        if fallible:
            block = _absorbing(block, f"{failure} = {failure} or error; {result} = {conjunction}", code)
        code.write(f"if {undecided}:" if position else "", block)
    if absorbs:
        code.write(f"if {failure} is not None and {undecided}: raise {failure}")
    return Value(result, "bool")


def _absorbing(block: Block, handler: str, code: Translator) -> Block:
    with code.writing_to() as guarded:
        code.write("try:", block)
        code.write(f"except FAILURES as error: {handler}")
    return guarded


@translate.register
def _conditional(node: Conditional, code: Translator) -> Value:
    if _is_a_test(node):
        test = code.condition(node.condition)
        return test if _is_constant(node.then, True) else Value(f"(not {test})", "bool")
    result, kinds = code.variable(), set()

    def keep(outcome: Node) -> None:
        if isinstance(outcome, Conditional) and not _is_a_test(outcome) and not code.is_deep:
            write_branches(outcome, code, keep)
            return
        value = code.value(outcome)
        kinds.add(value.type)
        code.write(f"{result} = {value}")

    write_branches(node, code, keep)
    return Value(result, kinds.pop() if len(kinds) == 1 else "any")


def _is_a_test(node: Conditional) -> bool:
    """Whether it only gives the value of its condition, or the opposite."""
    return any(_is_constant(node.then, value) and _is_constant(node.otherwise, not value) for value in (True, False))


def _is_constant(node: Node, value: bool) -> bool:
    return isinstance(node, Constant) and node.value is value


@contextmanager
def provided(condition: Node, code: Translator) -> Iterator[None]:
    test = code.condition(condition)
    with code.writing_under(f"if {test}:"), code.charged_if_run():
        code.learn(test.tests)
        yield


def write_branches(node: Conditional, code: Translator, finish: Callable[[Node], None]) -> None:
    """Writes the tests of a conditional, and has `finish` write each outcome."""
    cases = [node]
    while isinstance(cases[-1].otherwise, Conditional):
        cases.append(cases[-1].otherwise)
    if len(cases) <= _MAX_NESTED_CASES or code.is_deep:
        with provided(node.condition, code):
            finish(node.then)
        with code.writing_under("else:"):
            finish(node.otherwise)
        return
    with code.writing_under("while True:"):
        for case in cases:
            with provided(case.condition, code):
                finish(case.then)
                code.write("break")
        finish(cases[-1].otherwise)
        code.write("break")


@translate.register
def _let(node: Let, code: Translator) -> Value:
    with bind(node, code):
        return code.value(node.body)


@contextmanager
def bind(node: Let, code: Translator) -> Iterator[None]:
    """Brings a lazy variable into scope."""
    if isinstance(node.value, Name) and node.value.name in code.scope:
        with code.within({**code.scope, node.name: code.scope[node.value.name]}):
            yield
        return
    variable = _LazyVariable(node.value, code)
    with code.within({**code.scope, node.name: variable.read}):
        yield
    variable.check_if_unread()


class _LazyVariable:
    """Holds UNSET until it is read. The first read computes it in line; later ones may share a closure."""

    def __init__(self, node: Node, code: Translator) -> None:
        self.node, self.code, self.scope = node, code, code.scope
        self.value = Value(code.variable())
        self.lines: int | None = None
        self.closure: Value | None = None
        """With the type of what it gives."""
        self.declaration = code.add_placeholder()
        self.declared_among, self.nesting = code.declared, code.nesting
        code.declared.add(self.value.code)

    def read(self) -> Value:
        code, name = self.code, self.value.code
        if isinstance(self.node, Constant):
            return code.value(self.node)
        if name not in code.known:
            with code.within(self.scope), self._if_unset():
                repeat = self.lines is None or self.lines <= MAX_REPEATED_LINES
                value = self._in_line() if repeat else self._by_closure()
                code.write(f"{name} = {value}")
            code.assigned.add(name)
            code.learn(Value(name, value.type))
        return code.known[name]

    def _if_unset(self) -> AbstractContextManager[None]:
        """The first read needs no test, unless it is in a loop or a closure, and so may be made again."""
        code = self.code
        in_same_function = code.declared is self.declared_among
        # `nesting` counts loops, but not `if`s.
        if self.lines is None and in_same_function and code.nesting == self.nesting:
            return nullcontext()
        if not self.declaration:
            with code.writing_to(self.declaration):
                code.write(f"{self.value} = UNSET")
        return code.writing_under(f"if {self.value} is UNSET:")

    def check_if_unread(self) -> None:
        """A mistake is reported even in a step that nothing reads."""
        if self.lines is None:
            self.code.function(self.value.code, [], self.node)

    def _in_line(self) -> Value:
        before = self.code.lines
        value = self.code.value(self.node)
        self.lines = self.code.lines - before
        return value

    def _by_closure(self) -> Value:
        if not self.closure:
            name = self.code.variable()
            self.declaration += self.code.function(name, [], self.node)
            self.closure = Value(name, self.code.result_type)
        return Value(self.code.call(self.closure.code).code, self.closure.type)
