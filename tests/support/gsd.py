"""A GSD project on the disk that starts healthy."""

from support.cli import run, run_json
from support.disks import fill

HEALTHY = {
    "PROJECT.md": "# Library\n\n## What This Is\n\n## Core Value\n\n## Requirements\n",
    "ROADMAP.md": "# Roadmap\n\n- [ ] Phase 1: Catalogue\n\n### Phase 1: Catalogue\n",
    "STATE.md": "# State\n\nNothing has begun.\n",
    "config.json": "{}\n",
}


class GsdProject:
    def __init__(self, root):
        self.root = root
        self.planning = root / ".planning"
        self.write(HEALTHY)

    def write(self, files):
        """Paths are from .planning/. None removes a file."""
        for name in [name for name, content in files.items() if content is None]:
            (self.planning / name).unlink()
        fill(self.planning, {name: content for name, content in files.items() if content is not None})
        return self

    def read(self, name):
        return (self.planning / name).read_bytes().decode()

    def run(self, *arguments, policy="gsd"):
        return run(self.root, "--policy", policy, *arguments)

    def check(self, *arguments, policy="gsd"):
        result = run_json(self.root, "--policy", policy, *arguments)
        assert result.status != 2, result.err + result.out
        return result

    def found(self, *arguments):
        """Each finding as `CODE subject`, sorted."""
        return sorted(f"{finding['code']} {finding['subject']}" for finding in self.check(*arguments).findings)

    def subjects(self, code, *arguments):
        return sorted(finding["subject"] for finding in self.check(*arguments).findings if finding["code"] == code)

    def only(self, *arguments):
        (finding,) = self.check(*arguments).findings
        return finding
