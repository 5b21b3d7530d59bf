"""`gsd` beside GSD's own checkers, on two real planning trees.

python tests/bench/planning_trees.py FOLDER_OF_ARCHIVES FOLDER_WITH_NODE_MODULES
"""

import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import zstandard
from measuring import POLICY_CHECK, Command, in_turn, show_ratio

ROUNDS = 21
CHECK = (POLICY_CHECK, "--policy", "gsd", "--no-cache", "--format", "json")
PEERS = {
    "gsd-core": "node_modules/@opengsd/gsd-core/gsd-core/bin/gsd-tools.cjs",
    "get-shit-done": "node_modules/get-shit-done-cc/get-shit-done/bin/gsd-tools.cjs",
}
SMALL, LARGE = "Dhurzo+LibreRoaster", "bright-builds-llc+open-bitcoin"
TARGETS = {(SMALL, "gsd-core"): 0.45, (SMALL, "get-shit-done"): 1.0, (LARGE, "gsd-core"): 0.6}


def unpacked(archive, folder):
    with zstandard.open(archive) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
        tar.extractall(folder, filter="data")
    return folder


def invented(folder, phases):
    """A project that grows in every part that rules read."""
    planning = folder / ".planning"
    shutil.copytree(Path(__file__).parents[2] / "examples/library/.planning", planning)
    numbers = range(1000, 1000 + phases)
    with (planning / "ROADMAP.md").open("a") as roadmap, (planning / "STATE.md").open("a") as state:
        roadmap.writelines(f"\n- [x] Phase {n}: Part\n\n### Phase {n}: Part\n- [x] {n}-01-PLAN.md\n" for n in numbers)
        state.writelines(f"- Phase {n}: a decision.\n" for n in numbers)
    for number in numbers:
        (phase := planning / f"phases/{number}-part").mkdir()
        for name in ("01-PLAN", "01-SUMMARY", "02-PLAN"):
            (phase / f"{number}-{name}.md").write_text("---\nwave: 1\ndepends_on: []\n---\n# Part\n")
    return folder


def show_unchanged(project, peer):
    """A check and a hook from memory. The hook reads its session's log only if that has grown, as it usually has."""
    log = project.parent / "session.jsonl"
    message = {"role": "assistant", "model": "m", "usage": {"input_tokens": 1000}}
    event = {"hook_event_name": "PostToolUse", "session_id": "s", "cwd": str(project), "transcript_path": str(log)}

    def add_reply():
        with log.open("a") as file:
            print(
                json.dumps({"type": "assistant", "sessionId": "s", "cwd": str(project), "message": message}), file=file
            )

    add_reply()
    hook = Command((POLICY_CHECK, "hook"), project, given=json.dumps(event).encode())
    commands = {
        "a check": (Command((POLICY_CHECK, "--format", "json"), project), 1.0),
        "a hook": (hook, 1.0),
        "a hook whose log has grown": (hook._replace(prepare=add_reply), 1.0),
    }
    for name, (command, target) in commands.items():
        times = in_turn({"ours": command, "peer": peer}, ROUNDS)
        assert bool(times["ours"].output) == (name == "a check")
        show_ratio(f"the large tree unchanged, {name} / get-shit-done", times["ours"], times["peer"], target)


def main(archives, modules):
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for tree in (SMALL, LARGE):
            project = unpacked(archives / f"{tree}.tar.zst", scratch / tree)
            peers = {name: Command(("node", modules / js, "validate", "health"), project) for name, js in PEERS.items()}
            times = in_turn({"ours": Command(CHECK, project), **peers}, ROUNDS)
            assert all(json.loads(each.output)["status"] for each in times.values())
            for name in PEERS:
                show_ratio(f"gsd on {tree} / {name}", times["ours"], times[name], TARGETS.get((tree, name)))
        show_unchanged(project, peers["get-shit-done"])

        state = scratch / "fresh"
        first = Command(CHECK, project, state, prepare=lambda: shutil.rmtree(state, ignore_errors=True))
        commands = {"first": first, "peer": peers["gsd-core"]}
        times = in_turn({name: each._replace(folder=scratch / SMALL) for name, each in commands.items()}, 5)
        show_ratio("the first run, which compiles the policy / gsd-core", times["first"], times["peer"], 3)

        times = in_turn({size: Command(CHECK, invented(scratch / str(size), size)) for size in (200, 2000)}, 5)
        show_ratio("gsd on 2,000 phases / on 200", times[2000], times[200], 11)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
