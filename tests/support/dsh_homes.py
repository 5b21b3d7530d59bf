"""Builds the home folder of DeepSeek Harness."""

import json

from support.session_logs import SessionLog


def write_registry(home, workspaces, archived=()):
    """`workspaces` maps each path to the ids of its sessions. Returns the file."""
    times = dict.fromkeys(["createdAt", "updatedAt"], "2026-01-10T08:00:00.000Z")
    records = {
        f"w{number}": {"path": str(path), "title": f"title {number}", "sessionIds": sessions, **times}
        for number, (path, sessions) in enumerate(workspaces.items())
    }
    registry = {
        "unit": {"name": "workspace", "version": 2},
        "global": {"initialized": True, "workspaceIds": list(records), "archivedSessionIds": list(archived)},
        "tables": {"workspaces": records},
    }
    file = home / "storages/workspace.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps(registry, indent=2) + "\n")
    return file


def write_session(home, id, cwd, **header):
    """A log that is only a header. Returns the file."""
    log = SessionLog(session=id)
    log.rows[0] |= {"cwd": str(cwd), **header}
    return log.write(home / "sessions")
