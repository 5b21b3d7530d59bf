"""Damage session logs of formats 0 to 4 at random, and compare dsh-sessions' verdict on each with DSH's own loaders.

    PYTHONPATH=tests python tests/bench/loader_agreement.py GENERATOR ORACLE --newest DIR [--own 0=DIR]

GENERATOR is a Python script that writes a sound store: `GENERATOR OUT --size-mb N --format V --sessions N --seed N`.
Its logs are like those of daily use. The others hold every type of event, so that rare ones are damaged too.
ORACLE is a Node script that opens logs with the DSH release installed in DIR, `ORACLE --modules DIR [--resume] LOG...`,
and prints a JSON line of `file` and `error` for each. Exits 1 unless all of these hold:

- `--upgrade` gives an error for exactly the logs that the newest release refuses.
- A plain check gives an error or a warning for each of those, and says of no other log that it is refused.
- A plain check gives an error for exactly the logs that their own release refuses, where `--own` names one.
- The newest release loads and resumes every log that `--upgrade --repair --unsafe-repairs` wrote.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import zstandard
from bench.log_damage import DAMAGE, Log

from policy_check import check
from support.eventful_logs import EventfulLog

FORMATS = range(5)
GENERATED_FORMATS = (0, 3, 4)
GENERATED_SHARE = 0.3
PLAIN_SHARE = 0.2
OPEN_TURN_SHARE = 0.3
MEGABYTES_PER_LOG = 0.05


def frame_texts(data):
    texts = []
    while data:
        decompressor = zstandard.ZstdDecompressor().decompressobj()
        texts.append(decompressor.decompress(data))
        data = decompressor.unused_data
    return texts


def write_sound_logs(root, generator, version, count, rng):
    generated = round(count * GENERATED_SHARE) if version in GENERATED_FORMATS else 0
    if generated:
        sizes = ["--size-mb", generated * MEGABYTES_PER_LOG, "--sessions", generated, "--seed", rng.randrange(2**32)]
        command = [sys.executable, generator, root, "--format", version, *sizes]
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
    for number in range(count - generated):
        EventfulLog(version, f"s{number}").fill().write(root)


def damage_logs(root, plain, rng):
    """Damages each log once, and gives the kind of damage by path."""
    kinds = {}
    for path in sorted(root.glob("*/*/*")):
        texts = frame_texts(path.read_bytes())
        if rng.random() < OPEN_TURN_SHARE:
            texts = texts[: rng.randint(3, len(texts))]
        damage = rng.choice(DAMAGE)
        path.unlink()
        path = path.with_suffix("") if plain else path
        path.write_bytes(damage(Log(texts, plain, rng)))
        kinds[path] = damage.__name__
    return kinds


def ask_loader(arguments, modules, paths, *flags):
    """The loader's reason for refusing each log, or None."""
    if not paths:
        return {}
    command = [arguments.node, arguments.oracle, "--modules", modules, *flags, *paths]
    lines = subprocess.run(command, capture_output=True, check=False).stdout.splitlines()
    errors = {Path(answer["file"]): answer["error"] for answer in map(json.loads, lines)}
    return {path: errors[path] for path in paths}


def by_path(root, findings):
    return {root / finding.path: f"{finding.code} {finding.message}" for finding in reversed(findings)}


def count_agreement(tally, question, kinds, theirs, ours):
    for path, error in theirs.items():
        tally[question, "of"] += 1
        if bool(error) == (path in ours):
            tally[question, "right"] += 1
        else:
            print(f"WRONG {question}: {path} ({kinds.get(path)})\n  loader: {error}\n  policy: {ours.get(path)}")


def compare(tally, root, arguments, version, kinds):
    newest = ask_loader(arguments, arguments.newest, list(kinds))
    plain, upgraded = (check(root, "dsh-sessions", options={"upgrade": flag}, audit=False) for flag in (False, True))
    tally["refused"] += sum(map(bool, newest.values()))
    for failure in (*plain.failures, *upgraded.failures):
        tally["failures"] += 1
        print(f"NOT EVALUATED {failure.code} {root / failure.scope}: {failure.message}")

    count_agreement(tally, "--upgrade agrees with the newest release", kinds, newest, by_path(root, upgraded.errors))
    flagged = by_path(root, [*plain.errors, *plain.warnings])
    forecasts = by_path(root, [finding for finding in plain.warnings if finding.message.endswith("refuse this log")])
    # A log that its own release refuses may yet be converted, without its last turn.
    errors = by_path(root, plain.errors)
    said = {path: flagged[path] for path in flagged if newest[path] or (path in forecasts and path not in errors)}
    count_agreement(tally, "a plain check foresees the newest release", kinds, newest, said)
    if version in arguments.own:
        own = ask_loader(arguments, arguments.own[version], list(kinds))
        count_agreement(tally, "a plain check agrees with the log's own release", kinds, own, errors)


def repair(tally, root, arguments, kinds):
    before = {path: path.read_bytes() for path in kinds}
    check(root, "dsh-sessions", options={"upgrade": True}, repair=True, unsafe_repairs=True, audit=False)
    logs = [*root.glob("*/*/*.jsonl"), *root.glob("*/*/*.jsonl.zstd")]
    written = [path for path in logs if path.read_bytes() != before.get(path)]
    errors = ask_loader(arguments, arguments.newest, written, "--resume")
    count_agreement(tally, "a repaired log loads and resumes", kinds, errors, {})


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("generator")
    parser.add_argument("oracle")
    parser.add_argument("--newest", required=True, metavar="DIR", help="the release that reads every format")
    parser.add_argument("--own", action="append", default=[], metavar="FORMAT=DIR", help="repeatable")
    parser.add_argument("--logs", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--node", default="node")
    parser.add_argument("--keep", type=Path, help="leave the stores in this folder")
    arguments = parser.parse_args()
    arguments.own = {int(pair.partition("=")[0]): pair.partition("=")[2] for pair in arguments.own}
    return arguments


def main():
    arguments = parse_arguments()
    each_format = arguments.logs // len(FORMATS)
    plain_logs = round(each_format * PLAIN_SHARE)
    tally = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for version in FORMATS:
            for plain, count in (False, each_format - plain_logs), (True, plain_logs):
                root = Path(arguments.keep or scratch).resolve() / f"v{version}-{'plain' if plain else 'zstd'}"
                rng = random.Random(f"{arguments.seed} {version} {plain}")
                write_sound_logs(root, arguments.generator, version, count, rng)
                kinds = damage_logs(root, plain, rng)
                compare(tally, root, arguments, version, kinds)
                repair(tally, root, arguments, kinds)
    questions = dict.fromkeys(key[0] for key in tally if isinstance(key, tuple))
    for question in questions:
        print(f"{tally[question, 'right']} of {tally[question, 'of']}: {question}")
    print(f"The newest release refused {tally['refused']}. Rules that could not be evaluated: {tally['failures']}.")
    return int(tally["failures"] > 0 or any(tally[each, "right"] < tally[each, "of"] for each in questions))


if __name__ == "__main__":
    sys.exit(main())
