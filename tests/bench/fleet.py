"""`fleet` against a shell loop over 100 planning trees, a quarter of them with an override file."""

import shutil
import tempfile
from pathlib import Path

from measuring import POLICY_CHECK, Command, in_turn, show_ratio

EXAMPLE = Path(__file__).parents[2] / "examples" / "library"
PROJECTS = 100
OVERRIDES = "format: 1\npolicies:\n  gsd:\n    waivers: [{rule: W007, reason: project %d}]\n"
ROUNDS = 3


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "projects")
        names = [f"project-{number:03}" for number in range(PROJECTS)]
        for number, name in enumerate(names):
            shutil.copytree(EXAMPLE, folder / name)
            if number % 4 == 0:
                (folder / name / ".policy-check.yaml").write_text(OVERRIDES % number)
        loop = f'for project in "$@"; do "{POLICY_CHECK}" "$project" --policy gsd --no-cache; done'
        commands = {
            "fleet": Command((POLICY_CHECK, "fleet", *names, "--policy", "gsd", "--no-cache"), folder),
            "loop": Command(("sh", "-c", loop, "sh", *names), folder),
        }
        measures = in_turn(commands, ROUNDS)
        show_ratio(f"fleet of {PROJECTS} projects / a shell loop", measures["fleet"], measures["loop"], 0.33)


if __name__ == "__main__":
    main()
