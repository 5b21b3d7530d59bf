"""One rule over 100,000 records, beside `opa eval`, which must be on PATH.

python tests/bench/one_rule.py
"""

import json
import random
import tempfile
from pathlib import Path

from measuring import POLICY_CHECK, Command, in_turn, show_ratio

ROUNDS = 7
RECORDS = 100_000
RULE = """
format: 1
name: jobs
version: 1.0.0
rules:
  - code: J1
    name: slow-failure
    severity: warning
    let: {job: %(job)s}
    when: job.status == 'failed' && job.seconds > 990 && size(job.tags) > 1
    subject: '{job.id}'
    message: '{job.id} failed slowly'
    %(items)s
"""
POLICIES = {
    "JSON": RULE % {"job": "item", "items": "for: file.value"} + "sources: {file: {json: jobs.json}}",
    "JSON Lines": RULE % {"job": "record.value", "items": "on: [$any]"}
    + "sources: {file: {records: jobs.jsonl}}\nstreams: {record: {from: file}}",
}
REGO = """
package jobs

slow contains sprintf("%s failed slowly", [job.id]) if {
    some job in input
    job.status == "failed"
    job.seconds > 990
    count(job.tags) > 1
}
"""


def project_with(folder, count):
    pick = random.Random(1)
    statuses = ["failed", *["passed"] * 9]
    jobs = [
        {"id": f"job-{n}", "status": pick.choice(statuses), "seconds": pick.randrange(1000), "tags": ["x"] * (n % 4)}
        for n in range(count)
    ]
    folder.mkdir()
    (folder / "jobs.json").write_text(json.dumps(jobs))
    (folder / "jobs.jsonl").write_text("".join(f"{json.dumps(job)}\n" for job in jobs))
    (folder / "jobs.rego").write_text(REGO)
    for name, text in POLICIES.items():
        (folder / f"{name}.yaml").write_text(text)
    return folder


def check(name, project):
    return Command((POLICY_CHECK, "--policy", f"{name}.yaml", "--no-cache", "--format", "json"), project)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project = project_with(Path(scratch, "project"), RECORDS)
        opa = Command(("opa", "eval", "--data", "jobs.rego", "--input", "jobs.json", "data.jobs.slow"), project)
        larger = check("JSON Lines", project_with(Path(scratch, "larger"), 10 * RECORDS))
        times = in_turn({"opa": opa, "larger": larger, **{name: check(name, project) for name in POLICIES}}, ROUNDS)
    expected = json.loads(times["opa"].output)["result"][0]["expressions"][0]["value"]
    for name in POLICIES:
        assert sorted(finding["message"] for finding in json.loads(times[name].output)["warnings"]) == expected
        show_ratio(f"one rule over {RECORDS:,} records in {name} / opa eval", times[name], times["opa"], 0.4)
    show_ratio(f"the same over {10 * RECORDS:,} lines / over {RECORDS:,}", times["larger"], times["JSON Lines"], 11)


if __name__ == "__main__":
    main()
