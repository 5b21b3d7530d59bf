"""The digest of each released version of a bundled policy. `python tests/support/released.py` adds new versions.

With `--amend` it replaces digests too, which is only right for a version that has not been released yet.
"""

import json
import sys
from pathlib import Path

from policy_check.policy.layers import LayerReader
from policy_check.policy.texts import BUNDLED, DiskReader, bundled_names, resolve

FILE = Path(__file__).parent.parent / "policies" / "released.json"


def released():
    return json.loads(FILE.read_text())


def current():
    layers = (LayerReader(DiskReader(".")).layers(resolve(name, BUNDLED), None)[-1].layer for name in bundled_names())
    return {f"{layer.name}@{layer.version}": layer.digest for layer in layers}


if __name__ == "__main__":
    digests = released() | current() if sys.argv[1:] == ["--amend"] else current() | released()
    FILE.write_text(json.dumps(digests, indent=2, sort_keys=True) + "\n")
    if changed := [version for version, digest in current().items() if digests[version] != digest]:
        sys.exit(f"changed without a new version: {', '.join(changed)}")
