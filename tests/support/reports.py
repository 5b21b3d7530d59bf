"""Reports made by hand, for the tests of the formats."""

from policy_check.report.model import Failure, Finding, PolicyStamp, Report, RuleStamp

DIGEST = "sha256:" + "5" * 64
WAIVER = {"by": "waiver", "reason": "agreed in review", "until": None}
FAILURE = Failure(policy="sample", code="N3", scope=None, message="no such key: owner")
RULES = [
    RuleStamp("sample", "N1", "open-items", "warning", "A note has unticked boxes."),
    RuleStamp("sample", "N2", "banned-word", "error"),
    RuleStamp("sample", "N3", "no-owner", "info"),
]

MARKUP = (
    "<script>alert(1)</script> \"a\" 'b' &amp; ]]> *c* _d_ `e` ~~f~~ [g](h) ![i](j) | \\| $k$ # 100%0A {0} www.l.test"
)
CONTROLS = "\n::error::m\r\x00\x1b[2J\x85\u2028\u202e\ufffe\udcff\ud800"


def finding(**fields):
    usual = {
        "policy": "sample",
        "code": "N1",
        "rule": "open-items",
        "severity": "warning",
        "scope": None,
        "subject": "a.md",
        "message": "a.md has 2 open items",
        "fix": "Close some.",
        "repairable": False,
        "path": "notes/a.md",
        "line": 3,
        "fingerprint": "0123456789abcdef",
        "details": {},
    }
    return Finding(**usual | fields)


def report(target, *findings, **fields):
    policies = [PolicyStamp(name="sample", version="1.2.3", digest=DIGEST)]
    usual = {"run_id": "abc123", "target": target.as_posix(), "policies": policies, "rules": RULES}
    return Report(**usual | {"findings": findings} | fields)


def report_quoting(text, target):
    """With the text in every place that a checked file, or a policy in it, can reach."""
    quoting = dict.fromkeys(("subject", "message", "fix", "path", "scope"), text)
    return report(
        target,
        finding(**quoting, details={text: text}),
        waived=[finding(**quoting, waiver=WAIVER | {"reason": text})],
        rules=[RULES[0]._replace(description=text)],
        failures=[Failure(policy="sample", code="N3", scope=text, message=text)],
        notices=[text],
        texts=[text],
        special_status=text,
        repairs_planned=[{"action": text, "success": False, "path": text, "error": text}],
        changes_planned=[{"path": text, "change": "edit", "summary": text, "diff": f"--- a\n+++ b\n+{text}\n"}],
    )
