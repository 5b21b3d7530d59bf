import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest

import policy_check
import policy_check.engine
import policy_check.schemas
from policy_check import check
from policy_check.evaluate.streams.single_pass import StreamPass
from support.policies import write, write_policy
from support.streams import check_log, log_policy, rules, text_of, typed

LIBRARY = Path(__file__).parents[3] / "examples" / "library"
ON_BAD = rules(A="on: [$any], when: \"event.key == 'bad'\"")


def test_the_first_import_path_gives_the_same_names():
    assert policy_check.engine.__all__ == policy_check.__all__
    assert all(getattr(policy_check.engine, name) is getattr(policy_check, name) for name in policy_check.__all__)


def test_the_schemas_module_says_where_they_are():
    assert Path(*policy_check.schemas.__path__, "policy.schema.json").is_file()


@pytest.fixture
def frequent_thread_switches():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@pytest.mark.usefixtures("frequent_thread_switches")
def test_checks_in_threads_give_what_each_gives_alone(tmp_path):
    store = write(tmp_path / "store", {"logs/a.jsonl": text_of(*typed("ok") * 5000, *typed("bad"))})
    busy = write(tmp_path / "busy", {"a": ""})
    counting = rules(B="when: 'range(300).all(x, range(300).all(y, x + y >= 0))'")
    targets = [(LIBRARY, "gsd"), (store, log_policy(store, ON_BAD)), (busy, write_policy(busy, counting))]
    checks = [partial(check, *target, cache=False) for target in targets]

    def result(run):
        report = run()
        return report.findings, report.failures, report.notices

    alone = list(map(result, checks))
    assert all(findings and not failures for findings, failures, _ in alone)
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(result, checks * 4)) == alone * 4


def test_without_the_fast_path_every_record_is_examined(tmp_path, monkeypatch):
    examined, examine = [], StreamPass._examine
    monkeypatch.setattr(StreamPass, "_examine", lambda self: examined.append(1) or examine(self))
    log = text_of(*typed("ok") * 1999, *typed("bad"))
    slow = check_log(tmp_path, ON_BAD, log, fast_path=False)
    assert len(examined) == 2000
    assert check_log(tmp_path, ON_BAD, log).findings == slow.findings != []
    assert len(examined) < 3000
