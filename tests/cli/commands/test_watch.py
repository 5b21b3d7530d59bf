import json
import signal
import subprocess
import sys
import threading

import pytest

from policy_check.run.watch import Watch
from support.cli import run
from support.frames import framed
from support.policies import write, write_policy
from support.streams import log_policy, rules, typed


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_a_bad_record_in_a_growing_log_gives_exactly_one_alert(tmp_path):
    policy = log_policy(tmp_path, rules(BAD="on: [bad]", LAST="on: [last]", TORN="when: log.torn != null"))
    log = write(tmp_path, {"logs/a.jsonl.zstd": framed(*typed("ok"))}) / "logs/a.jsonl.zstd"
    command = [sys.executable, "-m", "policy_check_cli", "watch", tmp_path, "--policy", policy, "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watch:
        watchdog = threading.Timer(60, watch.kill)
        watchdog.start()
        try:
            assert "which has 0 findings now" in watch.stderr.readline()
            with log.open("ab", buffering=0) as file:
                growth = framed(*typed("ok", "bad", "ok"))
                file.write(growth[:-5])
                alert = json.loads(watch.stdout.readline())
                file.write(growth[-5:] + framed(*typed("last")))
                following = json.loads(watch.stdout.readline())
        finally:
            watch.send_signal(signal.SIGINT)
            rest = watch.communicate()
            watchdog.cancel()
    assert (alert["event"], alert["code"], alert["path"], alert["line"]) == ("finding", "BAD", "logs/a.jsonl.zstd", 3)
    assert following["code"] == "LAST"
    assert (watch.returncode, rest) == (0, ("", ""))


def test_the_interval_is_at_least_ten_seconds(tmp_path):
    result = run("watch", tmp_path, "--repair", "--interval", "9")
    assert (result.status, "--interval" in result.err) == (2, True)


def test_outputs_that_fail_for_one_cause_are_complained_of_once(project, monkeypatch):
    write_policy(project, "modes: {default: {output: {a: broken, b: broken}}}\nviews: {broken: 1 / 0}")
    monkeypatch.setattr(Watch, "news", lambda watch: ())
    assert run("watch", "--policy", "policy.yaml").err.count("could not evaluate an output") == 1
