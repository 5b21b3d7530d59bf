"""Past each limit the real command refuses, within a cap on its memory, and never passes."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from policy_check.audit.archive import MANIFEST
from policy_check.base import limits
from policy_check.base.limits import MEBIBYTE
from support.frames import frame
from support.policies import write, write_policy
from support.repositories import needs_git
from support.streams import log_policy, rules

MEMORY_CAP = 768 * MEBIBYTE
CAPPED_COMMAND = f"""
import json, runpy, sys, types
if sys.platform == "linux":  # No other system enforces it.
    import resource
    resource.setrlimit(resource.RLIMIT_AS, ({MEMORY_CAP}, {MEMORY_CAP}))
limits = sys.modules[{limits.__name__!r}] = types.ModuleType("limits")
vars(limits).update(runpy.run_path({limits.__file__!r}), **json.loads(sys.argv[1]))
from policy_check_cli.main import main
sys.exit(main(sys.argv[2:]))
"""
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def refusal(*arguments, first="--no-audit", **lowered):
    """What the command prints. A limit that takes many seconds to reach is `lowered`."""
    command = [sys.executable, "-c", CAPPED_COMMAND, json.dumps(lowered), first, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    printed = done.stdout + done.stderr
    assert done.returncode in (1, 2), printed
    assert not re.search("HEALTHY|Traceback|internal error|out of memory", printed)
    return printed


def refusal_of(project, body, **lowered):
    return refusal("--policy", write_policy(project, body), **lowered)


def reading(kind, path, field):
    """A policy whose one rule passes on any file that can be read."""
    when = f"file.{field} == 0 || file.error != null"
    return f"sources: {{file: {{{kind}: '{path}'}}}}" + rules(R=f"when: '{when}', message: '{{file.error}}'")


def sparse(path, size):
    if os.name == "nt":
        pytest.skip("Windows would write every byte of a sparse file")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)


class TestFiles:
    @pytest.mark.parametrize(
        ("policy", "path"),
        [
            ("gsd", ".planning/ROADMAP.md"),
            ("task-plan", ".lazygophers/tasks/a/task.json"),
            ("dsh-workspaces", "storages/workspace.json"),
            ("dsh-plugins", "index.js"),
        ],
    )
    def test_file_larger_than_memory_is_not_read(self, project, policy, path):
        sparse(project / path, 2 * MEMORY_CAP)
        assert f"{path} is larger than the limit of 64 MiB" in refusal(".", "--policy", policy)

    def test_text_of_too_many_lines_is_refused(self, project):
        write(project, {"a.md": b"\n" * (limits.MAX_FILE_BYTES - 1)})
        assert "more lines than the limit" in refusal_of(project, reading("text", "a.md", "lines"))

    def test_roadmap_of_endless_headings_is_refused(self, project):
        write(project, {".planning/ROADMAP.md": b"### Phase 1: x\n" * 900_000})
        assert "more lines than the limit of 100,000" in refusal(".", "--policy", "gsd")

    def test_markdown_of_one_endless_row_is_refused(self, project):
        write(project, {"a.md": b"|a" * limits.MAX_MARKDOWN_LENGTH})
        assert "longer than the limit" in refusal_of(project, reading("markdown", "a.md", "tables"))

    def test_folders_that_go_too_deep_are_refused(self, project):
        os.makedirs("d/" * limits.MAX_FOLDER_DEPTH)
        body = "sources: {all: {entry: '**'}}" + rules(R="when: size(all) == 0")
        assert "deeper than the limit of 200 folders" in refusal_of(project, body)

    def test_long_ring_of_links_is_a_loop(self, project):
        ring = limits.MAX_LINK_HOPS + 1
        for number in range(ring):
            os.symlink(f"link{(number + 1) % ring}", f"link{number}")
        assert "leads round in a loop" in refusal_of(project, reading("json", "link0", "value"))

    def test_long_chain_of_links_in_an_example_counts_as_a_loop(self, project):
        hops = limits.MAX_LINK_HOPS + 1
        example = {"files": {f"link{hops}": "{}"}, "links": {f"link{n}": f"link{n + 1}" for n in range(hops)}}
        rule = f"when: file.error != null, message: '{{file.error}}', examples: {json.dumps({'passes': [example]})}"
        policy = write_policy(project, "sources: {file: {json: link0}}" + rules(R=rule))
        assert "leads round in a loop" in refusal(policy, first="test")

    @pytest.mark.parametrize(
        ("kind", "text", "cause"),
        [
            ("json", "[" * 1_000_000, "deeper than the limit of 100 levels"),
            ("yaml", "[" * 1_000_000, "nesting"),
            ("yaml", ALIAS_BOMB, "aliases expand past the limit"),
        ],
        ids=["json nesting", "yaml nesting", "yaml aliases"],
    )
    def test_data_that_would_exhaust_the_parser_has_an_error(self, project, kind, text, cause):
        write(project, {"data": text})
        assert cause in refusal_of(project, reading(kind, "data", "value"))

    @pytest.mark.parametrize("kind", ["json", "yaml"])
    def test_data_with_too_many_values_has_an_error(self, project, kind):
        write(project, {"data": json.dumps([[]] * 1000)})
        lowered = {f"MAX_{kind.upper()}_VALUES": 1000}
        assert "more keys and values than the limit" in refusal_of(project, reading(kind, "data", "value"), **lowered)

    @needs_git
    def test_git_that_does_not_answer_has_an_error(self, project):
        write(project, {".git/HEAD": "ref: refs/heads/main\n"})
        printed = refusal_of(project, reading("git", "worktrees", "value"), GIT_SECONDS=0)
        assert "git did not answer" in printed


class TestLogs:
    LOG = "--demo--/s1/session.v4.jsonl.zstd"

    def test_small_file_that_unpacks_to_one_endless_line_is_refused(self, project):
        write(project, {self.LOG: frame(b"x" * MEBIBYTE) * 1024})
        assert "line 1 is longer than 256 MiB" in refusal(".", "--policy", "dsh-sessions")

    def test_log_that_unpacks_to_too_much_is_refused(self, project):
        write(project, {"logs/a.zstd": frame(json.dumps("x" * MEBIBYTE) + "\n") * 4096})
        policy = log_policy(project, rules(R="on: [$any], when: event.value == 0"))
        assert "holds more than 1 GiB of text" in refusal("--policy", policy)

    def test_plain_log_that_is_too_large_is_not_read(self, project):
        sparse(project / "logs/a.jsonl", limits.MAX_STREAM_BYTES + 1)
        assert "more than 16 GiB of text" in refusal("--policy", log_policy(project, rules(R="on: [$any]")))

    def test_record_that_is_nested_too_deep_is_refused(self, project):
        write(project, {"logs/a.jsonl": "[" * 1_000_000 + "]" * 1_000_000 + "\n"})
        policy = log_policy(project, rules(R="on: [$any], when: event.value == 0"))
        assert "nested more than 10000 levels" in refusal("--policy", policy)

    def test_subjects_past_the_limit_are_only_counted(self, project):
        write(project, {"logs/a.jsonl": "1\n" * 20_000})
        policy = log_policy(project, rules(R="on: [$any]"))
        errors = json.loads(refusal("--policy", policy, "--format", "json"))["errors"]
        assert (len(errors), errors[-1]["details"]) == (100, {"unlisted": 19_900})


class TestPolicies:
    @pytest.mark.parametrize("name", ["policy.yaml", ".policy-check.yaml"])
    def test_file_larger_than_memory_is_not_read(self, project, name):
        write_policy(project, "")
        sparse(project / name, 2 * MEMORY_CAP)
        assert f"{name} is larger than 8 MiB" in refusal("--policy", "policy.yaml")

    def test_aliases_cannot_multiply(self, project):
        write(project, {".policy-check.yaml": ALIAS_BOMB})
        assert "aliases expand past the limit" in refusal()

    def test_patterns_cannot_multiply(self, project):
        patterns = {"p0": "a"} | {f"p{n + 1}": f"(?&p{n})(?&p{n})" for n in range(40)}
        assert "expands to more than" in refusal_of(
            project, f"patterns: {json.dumps(dict(reversed(patterns.items())))}"
        )

    def test_regular_expression_cannot_multiply(self, project):
        assert "pattern `p`" in refusal_of(project, "patterns: {p: '((a{1000}){1000}){1000}'}")

    def test_expression_that_is_nested_too_deep_is_refused(self, project):
        assert "nested more than 100 deep" in refusal_of(project, f"views: {{v: '{'[' * 5000}{']' * 5000}'}}")

    def test_expression_that_is_too_long_is_refused(self, project):
        assert "longer than 100,000 characters" in refusal_of(project, f"views: {{v: '[{'1, ' * 50_000}]'}}")

    def test_definition_that_compiles_to_too_much_is_refused(self, project):
        body = f"views: {{n: '1', v: '[{', '.join(f'n + {number}' for number in range(1000))}]'}}"
        assert "too large to compile" in refusal_of(project, body, MAX_GENERATED_LINES=1000)

    @pytest.mark.parametrize("first", ["'ab'", "'\\U0001F642'", "[0, 1]"])
    def test_value_that_keeps_doubling_runs_out_of_work_before_memory(self, project, first):
        views = {"v0": first} | {f"v{n + 1}": f"v{n} + v{n}" for n in range(40)}
        body = f"views: {json.dumps(views)}" + rules(R="when: size(v40) == 0")
        assert "the expression needs more than the limit" in refusal_of(project, body)

    def test_endless_loops_run_out_of_work(self, project):
        body = "views: {n: 'range(10000)'}" + rules(R="when: 'n.exists(a, n.exists(b, n.exists(c, a + b + c < 0)))'")
        assert "the expression needs more than the limit" in refusal_of(project, body)

    @pytest.mark.parametrize(
        ("first", "body"),
        [("--no-audit", 'target: {default: "%s ? null : null"}'), ("snapshot", 'scopes: {s: {for: "[%s]", id: s}}')],
    )
    def test_endless_loops_outside_any_rule_run_out_of_work_too(self, project, first, body):
        loops = "n.exists(a, n.exists(b, n.exists(c, a + b + c < 0)))"
        policy = write_policy(project, "views: {n: 'range(10000)'}\n" + body % loops)
        assert "steps" in refusal("--policy", policy, first=first, MAX_EXPRESSION_STEPS=1_000_000)

    def test_regular_expression_that_backtracks_runs_out_of_time(self, project):
        body = "patterns: {p: '^(a|aa)+$'}" + rules(R=f"when: \"'{'a' * 200}!'.matches(patterns.p)\"")
        assert "ran for more than the limit" in refusal_of(project, body, REGEX_SECONDS=0.1)

    def test_rule_with_too_many_findings_fails(self, project):
        body = rules(R="for: range(2000), subject: '{item}'").replace("error", "info")
        assert "more than 1,000 findings" in refusal_of(project, body, MAX_FINDINGS_PER_RULE=1000)

    def test_repair_that_never_settles_runs_out_of_rounds(self, project):
        write(project, {"count.json": "0"})
        body = """
sources: {count: {json: count.json}}
repairing: {rounds: 1000000000}
repairs:
  raise: {description: d, safety: safe, steps: [{write: count.json, json: count.value + 1}]}
""" + rules(R="when: count.value >= 0, message: 'is {count.value}', repair: raise")
        assert "do not settle: R (is 100)" in refusal("--policy", write_policy(project, body), "--repair")
        assert (project / "count.json").read_text() == "0"


class TestImports:
    @staticmethod
    def refusal_of(mebibytes_by_name, method=ZIP_DEFLATED, **lowered):
        with ZipFile("runs.zip", "w", method, compresslevel=1) as archive:
            for name, mebibytes in mebibytes_by_name.items():
                with archive.open(name, "w") as member:
                    member.writelines([bytes(MEBIBYTE)] * mebibytes)
        printed = refusal("import", "runs.zip", first="audit", **lowered)
        assert "nothing was imported" in printed
        return printed

    def test_part_that_unpacks_to_too_much_is_refused(self, project):
        assert "larger than the limit of 256 MiB" in self.refusal_of({MANIFEST: 257})

    def test_parts_that_together_unpack_to_too_much_are_refused(self, project):
        printed = self.refusal_of({MANIFEST: 1, "a": 1, "b": 1}, MAX_EXPORT_BYTES=2 * MEBIBYTE)
        assert "more than the limit of 2 MiB" in printed

    def test_part_that_cannot_be_unpacked_within_a_bound_is_refused(self, project):
        assert "a method that no export uses" in self.refusal_of({MANIFEST: 1}, ZIP_BZIP2)


def test_page_of_limits_gives_every_limit_with_its_value():
    page = (Path(__file__).parent.parent / "docs/limits.md").read_text(encoding="utf-8")
    units = {"MiB": MEBIBYTE, "GiB": 1024 * MEBIBYTE}
    rows = re.findall(r"^\|[^|]+\| ([\d,.]+) ?(\w*) \|.*`(\w+)` \|$", page, re.MULTILINE)
    stated = {name: float(number.replace(",", "")) * units.get(unit, 1) for number, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MEBIBYTE"}
