"""No safe repair of a bundled policy loses anything. The rules' own examples are tried with values added at random."""

import json
import random
import re

import pytest
import zstandard

from policy_check.authoring.catalogue import outline_of
from policy_check.authoring.examples import Example
from policy_check.repair.mender import Mender
from policy_check.repair.units import TARGET
from policy_check.run.discovery import Project
from policy_check.tree.overlay import Overlay
from support.losses import lost_values, text_of

VARIANTS = 3
ROUNDS = 5
ADDED = re.compile(r"added\d+|\d{24}")


def added_value(chance):
    return chance.choice([f"added{chance.randrange(10**6)}", chance.randrange(10**23, 10**24)])


def with_added_keys(value, chance):
    if isinstance(value, list):
        return [with_added_keys(item, chance) for item in value]
    if not isinstance(value, dict):
        return value
    added = {f"added{chance.randrange(10**6)}": added_value(chance)} if chance.random() < 0.3 else {}
    return {key: with_added_keys(item, chance) for key, item in value.items()} | added


def with_added_values(line, chance, is_markdown):
    if is_markdown:
        return f"{line} <!-- {added_value(chance)} -->" if line.strip("- ") and chance.random() < 0.3 else line
    try:
        return json.dumps(with_added_keys(json.loads(line), chance))
    except ValueError:
        return line


def add_values(tree, path, chance):
    content = tree.read(path)
    try:
        text = text_of(content)
    except zstandard.ZstdError:
        return
    lines = [text] if path.endswith(".json") else text.split("\n")
    varied = "\n".join(with_added_values(line, chance, path.endswith(".md")) for line in lines).encode()
    if content.startswith(zstandard.FRAME_HEADER):
        varied = b"".join(map(zstandard.compress, varied.splitlines(keepends=True)))
    if ADDED.search(text_of(varied)):
        tree.write(path, varied)


def files_of(tree, folder="/"):
    for name, kind in tree.listing(folder).items():
        path = f"{folder.rstrip('/')}/{name}"
        yield from files_of(tree, path) if kind == "folder" else [path] * (kind == "file")


def readable_contents(tree):
    """A log with a damaged frame counts with the frames before it."""
    for path in files_of(tree):
        content = tree.read(path)
        try:
            text_of(content)
        except zstandard.ZstdError:
            content = zstandard.ZstdDecompressor().decompressobj().decompress(content)
        yield content


def flagged_examples(policy, repairs):
    outline = outline_of(policy)
    for rule, written in zip(policy.rules, outline.rules, strict=True):
        if any(name in repairs for check in rule.checks for name in check.repairs):
            for place in written.child("examples").each("flags"):
                yield rule, Example(place, outline["fixtures"])


@pytest.mark.parametrize("name", ["gsd", "task-plan", "dsh-sessions", "dsh-workspaces"])
def test_every_value_that_was_there_is_still_there_or_is_named(name, tmp_path):
    policy, chance = Project(tmp_path).load(name), random.Random(1)
    safe = [repair.name for repair in policy.repairs.values() if repair.safe]
    used, losses = set(), []
    for rule, example in flagged_examples(policy, safe):
        for variant in range(VARIANTS + 1):
            before = example.tree()
            for path in list(files_of(before)) if variant else ():
                add_values(before, path, chance)
            mender = Mender(example.job(policy, rule), after := Overlay(before), [TARGET], [rule], safe)
            mender.mend(ROUNDS)
            attempts = [attempt.to_json() for attempt in mender.attempts[TARGET] if not attempt.error]
            used |= {attempt["action"] for attempt in attempts}
            lost = lost_values(readable_contents(before), readable_contents(after), attempts)
            if lost:
                losses.append((example.place.where, [attempt["action"] for attempt in attempts], lost))
    assert losses == []
    assert used == set(safe)
