"""Logs of several kinds in one policy, and their final states read from outside their scopes."""

import os
import random

import pytest

from policy_check import check
from policy_check.base.errors import PolicyCheckError
from policy_check.evaluate.streams.single_pass import StreamPass
from policy_check.snapshot.records import lines, tails
from support.frames import frame
from support.policies import write, write_policy
from support.streams import found, log_policy, rules, text_of, typed

TWO_KINDS = """
sources: {orders: {records: 'orders/*'}, payments: {records: payments.jsonl}}
scopes: {order_log: {for: orders, id: '{order_log.name}'}}
streams:
  order: {from: order_log, key: order.value.type}
  payment: {from: payments, key: payment.value.type}
functions:
  is_large: {args: [record], value: record.value.amount > 5}
state:
  ordered: {initial: 0, updates: [{on: [sum], add: order.value.amount}]}
  paid: {stream: payment, initial: 0, updates: [{on: [sum], add: payment.value.amount}]}
views:
  totals: {across: order_log, fields: {name: order_log.name, amount: ordered}}
"""


def sums(*amounts):
    return text_of(*({"type": "sum", "amount": amount} for amount in amounts))


@pytest.fixture
def shop(tmp_path):
    write(tmp_path, {"orders/a.jsonl": sums(1, 9), "orders/b.jsonl": sums(2), "payments.jsonl": sums(7, 3)})
    return lambda more: check(tmp_path, write_policy(tmp_path, TWO_KINDS + more), cache=False)


@pytest.mark.usefixtures("every_way")
def test_each_rule_runs_on_its_own_stream(shop):
    report = shop(
        rules(
            A="on: [sum], when: is_large(order), subject: order",
            B="on: [sum], stream: payment, when: is_large(payment), subject: payment",
        )
    )
    assert [finding.position for finding in report.findings] == ["orders/a.jsonl:2", "payments.jsonl:1"]


def test_any_rule_can_read_every_logs_final_state(shop):
    report = shop(rules(A='message: "{totals.map(each, each.amount)} against {paid}"'))
    assert [finding.message for finding in report.findings] == ["10, 2 against 10"]


def test_a_rule_on_records_can_read_the_final_state_of_another_stream(shop):
    assert found(shop(rules(A="on: [sum], when: order.value.amount + 1 == paid, subject: a"))) == [("A", 2)]


def test_a_field_that_is_not_read_costs_no_pass(shop, monkeypatch):
    monkeypatch.delattr(StreamPass, "feed")
    assert shop(rules(A="message: '{totals.map(each, each.name)}'")).findings[0].message == "a.jsonl, b.jsonl"


def test_states_that_read_each_other_fail_and_do_not_recur(tmp_path):
    body = """
    sources: {log: {records: a.jsonl}}
    streams: {a: {from: log}, b: {from: log}}
    state:
      one: {initial: 0, updates: [{on: [$any], set: two}]}
      two: {stream: b, initial: 0, updates: [{on: [$any], set: one}]}
    rules: [{code: A, name: a, severity: error, message: '{one}'}]
    """
    report = check(write(tmp_path, {"a.jsonl": "1\n"}), write_policy(tmp_path, body))
    assert "depends on itself" in report.failures[0].message


@pytest.mark.parametrize(
    ("more", "problem"),
    [
        (rules(A="on: [sum], when: is_large(payment), subject: a"), "add `stream: payment`"),
        (rules(A="on: [sum], stream: paymen, subject: a"), "did you mean `payment`"),
        (rules(A="stream: payment"), "only a rule with `on`"),
        (rules(A="on: [a], subject: a", B="on: [a], subject: a, stream: payment, requires: [A]"), "another stream"),
        ("  more: {across: order_log, fields: {size: size(more)}}", "needed to compute itself"),
        ("  more: {across: orders, fields: {}}", "there is no scope `orders`"),
        ("  more: {across: order_log, when: true, fields: {}}", "no `when`"),
    ],
)
def test_a_mistake_is_found_at_load(shop, more, problem):
    with pytest.raises(PolicyCheckError, match=problem):
        shop(more)


class TestFromEnd:
    POLICY = """
state:
  last: {from_end: %s, initial: none, updates: [{on: [mark], set: event.value.number}]}
rules: [{code: A, name: a, severity: info, message: '{last}'}]
"""

    @pytest.fixture
    def last(self, tmp_path):
        def read(content, name="a.jsonl", from_end="{containing: mark}", **options):
            write(tmp_path, {f"logs/{name}": content})
            report = check(tmp_path, log_policy(tmp_path, self.POLICY % from_end), audit=False, **options)
            return [each.message for each in (*report.findings, *report.failures)]

        return read

    @pytest.fixture
    def bytes_read(self, monkeypatch):
        sizes, split = [], lines.LineReader._split
        monkeypatch.setattr(lines.LineReader, "_split", lambda self, text: sizes.append(len(text)) or split(self, text))
        return sizes

    @staticmethod
    def padding(count):
        return text_of(*[{"type": "other", "text": "x" * 1000}] * count).encode()

    @staticmethod
    def mark(number):
        return text_of({"type": "mark", "number": number}).encode()

    @pytest.mark.parametrize("from_end", ["true", "{containing: mark}"])
    def test_only_the_end_is_read(self, last, bytes_read, from_end):
        assert last(self.mark(1) + self.padding(3000) + self.mark(2) + self.padding(3), from_end=from_end) == ["2"]
        assert sum(bytes_read) < 100_000

    def test_a_stretch_without_the_text_is_searched_once(self, last, bytes_read):
        log = self.mark(1) + self.padding(20_000)
        assert last(log) == ["1"]
        bytes_read.clear()
        assert last(log + self.padding(1)) == ["1"]
        assert sum(bytes_read) < len(log) / 3
        assert last(self.padding(10_000) + self.mark(33) + self.padding(10_005)) == ["33"]

    @pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.zstd"])
    def test_it_gives_what_a_whole_pass_gives_while_the_log_grows(self, last, monkeypatch, name):
        monkeypatch.setattr(tails, "FIRST_TAIL_BYTES", 64)
        monkeypatch.setattr(tails, "SMALLEST_GAP_KEPT", 0)
        rng, log, expected = random.Random(1), b"", "none"
        for number in range(25):
            noise = [{"type": "other", "text": rng.randbytes(rng.choice([1, 300, 9000])).hex()} for _ in range(30)]
            text = text_of(*noise[: rng.randrange(30)]).encode()
            if rng.random() < 0.25:
                text, expected = rng.choice([self.mark(number) + text, text + self.mark(number)]), str(number)
            cuts = sorted(rng.randrange(len(text) + 1) for _ in range(6))
            parts = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
            log += b"".join(map(frame, parts)) if name.endswith("zstd") else text
            assert last(log, name) == [expected]

    def test_utf16_is_read_from_its_start(self, last):
        assert last((self.padding(100) + self.mark(1) + self.padding(1)).decode().encode("utf-16")) == ["1"]

    def test_an_update_that_fails_is_reported_with_its_true_line(self, last):
        assert "line 101" in last(self.padding(100) + text_of(*typed("mark")).encode())[0]

    @pytest.mark.parametrize(
        ("update", "problem"), [("add: 1", "only be `set`"), ("set: n + 1", "`n`"), ("set: event.line", "`line`")]
    )
    def test_an_update_that_needs_earlier_records_is_refused(self, tmp_path, update, problem):
        policy = log_policy(tmp_path, f"state: {{n: {{from_end: true, initial: 0, updates: [{{on: [a], {update}}}]}}}}")
        with pytest.raises(PolicyCheckError, match=problem):
            check(tmp_path, policy)


def test_a_path_under_a_named_root_is_the_same_on_every_machine(tmp_path):
    body = """
    params: {shared: {default: '', description: The folder of shared notes.}}
    views: {team: params.shared}
    sources:
      notes: {root: team, text: '*/*.md'}
      owners: {text: '{note.parent}/owner.txt', for: notes, as: note}
    rules: [{code: A, name: a, severity: info, for: notes + owners, message: '{item.text}'}]
    """
    project = write_policy(tmp_path / "project", body).parent

    def findings(folder):
        write(folder, {"a/b.md": "note", "a/owner.txt": "owner"})
        return check(project, project / "policy.yaml", params={"shared": str(folder)}, allow_paths=[folder]).findings

    here = findings(tmp_path / "one")
    assert [(each.path, each.message) for each in here] == [("$team/a/b.md", "note"), ("$team/a/owner.txt", "owner")]
    assert findings(tmp_path / "two") == here
    ungranted = check(project, project / "policy.yaml", params={"shared": str(tmp_path / "one")})
    assert (ungranted.findings, "outside the target" in ungranted.notices[0]) == ([], True)


def test_a_folder_that_cannot_be_listed_costs_only_its_own_findings(tmp_path, monkeypatch):
    write(tmp_path, {"a/1.md": "", "b/2.md": "", "c/3.md": ""})
    body = "sources: {notes: {entry: '*/*.md', partial: true}}" + rules(A="for: notes")
    policy, scandir = write_policy(tmp_path, body), os.scandir

    def refusing(path):
        if str(path).endswith("/b"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    report = check(tmp_path, policy)
    assert [finding.path for finding in report.findings] == ["a/1.md", "c/3.md"]
    assert [failure.message for failure in report.failures] == ["b cannot be listed: permission denied"]
    assert report.exit_status() == 2
