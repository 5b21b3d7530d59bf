format: 1
name: dsh-workspaces
version: 1.1.0
description: >-
  Checks the workspaces of DeepSeek Harness (DSH): recreates folders that have gone, and finds and digests the sessions
  that no workspace shows. It never writes the registry or a log.

target:
  markers:
    - storages/workspace.json
    - sessions/--*--/*/session*.jsonl*
  default:
    cases:
      - {when: is_text(dsh_home), value: dsh_home}
      - {text: '{host.home}/.dsh'}

params:
  registry_file:
    default: storages/workspace.json
    description: Where DSH keeps its workspaces. The path is absolute, starts with `~`, or is from DSH's home.
  sessions_root:
    default: sessions
    description: Where DSH keeps its sessions. The path is absolute, starts with `~`, or is from DSH's home.

constants:
  registry_schema: {$file: schemas/dsh-workspace-registry.schema.json}

sources:
  dsh_home:
    description: The variable that moves DSH's home folder.
    env: DSH_HOME

include:
  - dsh-workspaces/paths.yaml
  - dsh-workspaces/sessions.yaml
  # The rules, in the order of their codes.
  - dsh-workspaces/registry.yaml
  - dsh-workspaces/folders.yaml
  - dsh-workspaces/membership.yaml
  - dsh-workspaces/reading.yaml
  # What is printed.
  - dsh-workspaces/listings.yaml
  - dsh-workspaces/conversation.yaml
  - dsh-workspaces/digest.yaml
  - dsh-workspaces/fixtures.yaml

  # For child policies
  - dsh-workspaces/reserved.yaml

functions:
  is_text:
    args: [value]
    value: isString(value) && value.trim() != ''

  counted:
    args: [number, noun]
    text: "{number} {noun}{number == 1 ? '' : 's'}"
