from policy_check.snapshot.snapshot import Snapshot
from policy_check.tree.empty import EmptyTree
from policy_check.tree.overlay import Overlay
from policy_check.tree.protocol import Host


def markdown(content):
    """The document `note.md` with this text, or these bytes."""
    tree = Overlay(EmptyTree(Host("/home/user", "linux", 0.0), {}, {}))
    tree.write("/project/note.md", content if isinstance(content, bytes) else content.encode())
    return Snapshot(tree, "/project").document("markdown", "note.md")


def pick(parts, *keys):
    """Of each part, the value of one key, or a tuple of several."""
    return [tuple(part[key] for key in keys) if len(keys) > 1 else part[keys[0]] for part in parts]
