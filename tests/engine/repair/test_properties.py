import json
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from policy_check import PolicyCheckError, check
from policy_check.repair.boundary import Boundary
from policy_check.repair.commit.undo import undo_run
from policy_check.repair.edit.steps import apply_steps
from policy_check.tree.disk import DiskTree
from policy_check.tree.overlay import Overlay
from support.disks import HAS_LINKS
from support.policies import write_policy
from support.repairs import PACKAGES, build, contents, repair, state, step

quickly = settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])

PATHS = st.lists(st.sampled_from("abc"), min_size=1, max_size=2).map("/".join)
TEXTS = st.sampled_from(["", "x\n", "y\r\nz"])
STEPS = st.one_of(
    st.builds(step, st.sampled_from(["create", "write", "insert"]), PATHS, outside=st.just(False), text=TEXTS),
    st.builds(step, st.sampled_from(["mkdir", "discard"]), PATHS, outside=st.just(False)),
    st.builds(step, st.just("move"), PATHS, outside=st.just(False), to=PATHS),
)
ENTRIES = TEXTS | st.just(Path("/nowhere")) if HAS_LINKS else TEXTS
TREES = st.dictionaries(st.sampled_from("abc"), ENTRIES | st.dictionaries(st.sampled_from("abc"), ENTRIES), min_size=1)

SETTINGS = st.builds(
    lambda value, indent, line_end, mark: mark + json.dumps(value, indent=indent).replace("\n", line_end),
    st.dictionaries(st.sampled_from(["name", "timeout", "é"]), st.integers(0, 1)),
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
)
PACKAGE = st.fixed_dictionaries({}, optional={"settings.json": SETTINGS | st.just("{"), "other": ENTRIES})
PROJECTS = st.fixed_dictionaries(
    {"packages": st.dictionaries(st.sampled_from(["a", "A", "B", "c"]), PACKAGE, min_size=1), "scraps": TREES}
)


def flattened(tree, prefix=""):
    files = {}
    for name, entry in tree.items():
        is_folder = isinstance(entry, dict)
        files |= (
            {f"{prefix}{name}/": None, **flattened(entry, f"{prefix}{name}/")} if is_folder else {prefix + name: entry}
        )
    return files


@contextmanager
def fresh(tmp_path, tree):
    with tempfile.TemporaryDirectory(dir=tmp_path) as folder:
        target = build(Path(folder).resolve(), flattened(tree))
        for number, file in enumerate(path for path in sorted(target.rglob("*")) if path.is_file()):
            file.chmod(0o600 + number % 0o100)
        yield target


def seen_through(overlay, folder, prefix=""):
    found = {}
    for name, kind in overlay.listing(folder).items():
        path = f"{folder}/{name}"
        if kind == "folder":
            found |= {f"{prefix}{name}/": None, **seen_through(overlay, path, f"{prefix}{name}/")}
        else:
            found[prefix + name] = overlay.read(path) if kind == "file" else Path(overlay.real_path(path))
    return found


@settings(quickly, max_examples=80)
@given(TREES, st.lists(st.lists(STEPS, min_size=3, max_size=8), min_size=1, max_size=2))
def test_any_steps_leave_the_disk_like_the_overlay_and_undo_is_their_inverse(tmp_path, tree, units):
    with fresh(tmp_path, tree) as target:
        start, overlay = state(target), Overlay(DiskTree())
        possible = [[] for _ in units]
        for kept, steps in zip(possible, units, strict=True):
            for each in steps:
                with suppress(PolicyCheckError):
                    apply_steps(overlay, Boundary(overlay, str(target)), [each])
                    kept.append(each)
        expected = seen_through(overlay, str(target))
        repair(target, *possible, run=target.name)
        assert contents(target) == expected
        if state(target) != start:
            undo_run(target.name)
        assert state(target) == start


@settings(quickly, max_examples=25)
@given(PROJECTS, st.sampled_from(["target", "package", "finding"]))
def test_a_second_repair_changes_nothing_and_undo_is_the_inverse_of_the_first(tmp_path, project, unit):
    policy = write_policy(tmp_path, f"{PACKAGES}repairing: {{unit: {unit}}}\n", f"{unit}.yaml")
    with fresh(tmp_path, project) as target:
        start = state(target)
        plan = check(target, policy, repair=True, unsafe_repairs=True, dry_run=True)
        assert state(target) == start
        first = check(target, policy, repair=True, unsafe_repairs=True)
        assert first.repairs_performed == plan.repairs_planned
        repaired = state(target)
        check(target, policy, repair=True, unsafe_repairs=True)
        assert state(target) == repaired != start
        undo_run(first.run_id)
        assert state(target) == start
