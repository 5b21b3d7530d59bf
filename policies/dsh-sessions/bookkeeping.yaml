# Slash commands, and the other events that refer to something earlier in the log.

constants:
  catalog_entry:
    $by: mode
    one-shot: &entry {version: count, childId: string, childCreatedAt: count, (label): string, ...: any}
    continuable: {version: count, childId: string, childCreatedAt: count, label: string, ...: any}
    unknown: {<<: *entry, version: 1}
  newest_catalog_version: 1
  delivery_marker: {(sessionFormatVersion): count, ...: any}
  offload: {targets: [{seq: count, imageIndexes: [count]}]}

views:
  marks_this_format: data.?sessionFormatVersion.orValue(0) == version

state:
  command_ids:
    initial: {}
    updates:
      - {on: [command/run], when: "has_text(data, 'commandId')", put: data.commandId}

  command_seqs:
    initial: {}
    updates:
      - {on: [command/run, command/done], put: seq}

  children:
    description: The ids of the subagents in this session's own catalog.
    initial: {}
    updates:
      - {on: [subagent/catalog], when: isString(field('childId')), put: data.childId}
      - {on: [session/end-seed], when: ends_inheritance, set: '{}'}

rules:
  - code: T-09
    name: command-out-of-order
    severity: error
    description: >-
      Each command/run has an id of its own, which its command/done names. Only a successful command points to
      an event, and that is an earlier one that is no command.
    requires: [R-03]
    when: is_ordered
    unless: derailed
    subject: command
    fix: '{order_advice}'
    checks:
      - on: [command/run]
        unless: has_text(data, 'commandId') && !(data.commandId in command_ids)
        message: '{the_event} has no `commandId` of its own'
      - on: [command/done]
        unless: has_text(data, 'commandId') && data.commandId in command_ids
        message: '{the_event} follows no command/run'
      - on: [command/done]
        when: has(data.sourceEventSeq)
        unless: >-
          field('kind') == 'success' && [data.sourceEventSeq].allWhole(0, seq - 1)
          && !(data.sourceEventSeq in command_seqs)
        message: '{the_event} may point only to an earlier event that is no command, and only on success'
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, &done {type: command/done, seq: 0, time: 0, data: {commandId: k1}}]}
      passes:
        - files: {session.jsonl: [{version: 4}, {<<: *done, type: command/run}, {<<: *done, seq: 1}]}

  - code: T-10
    name: bad-bookkeeping
    severity: error
    description: >-
      A system message comes first on the surface, or after one that does. The catalog of subagents has one
      well-formed entry for each. A delivery marker names this session and an earlier event. An image/offload names
      messages on the surface.
    requires: [R-03]
    when: is_ordered
    unless: derailed
    subject: '{culprit}'
    fix: '{order_advice}'
    checks:
      - on: [system/message]
        when: [version >= 3, size(surface) > 0 && system_head == null]
        message: '{the_event} comes after a surface that began with no system message'
      - on: [subagent/catalog]
        unless: >-
          misfit(data, constants.catalog_entry) == null && data.version <= constants.newest_catalog_version
          && !(data.childId in children)
        subject: 'catalog entry {seq}'
        message: '{the_event} is malformed, or the second entry for its subagent'
        settle: &inherited
          - {when: finding.details.seq < inherited_events, severity: off}
      - on: [session-log-deepseek/delivery-accepted]
        unless: >-
          misfit(data, constants.delivery_marker) == null
          && (!marks_this_format || has_text(data, 'sessionId') && [field('throughSeq')].allWhole(0, seq - 1))
        message: '{the_event} does not name a session and an earlier event'
      - on: [session-log-deepseek/delivery-accepted]
        when: marks_this_format && data.sessionId != header.?id.orValue(null)
        subject: 'delivery of {data.sessionId}'
        message: '{the_event} names another session'
        settle: *inherited
      - on: [image/offload]
        when: version >= 3
        unless: >-
          misfit(data, constants.offload) == null && data.targets != []
          && data.targets.all(each, each.imageIndexes != [] && each.seq in surface)
        message: '{the_event} does not name images of messages on the surface'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &child
                {type: subagent/catalog, seq: 0, time: 0,
                 data: {version: 0, childId: s2, childCreatedAt: 0, mode: one-shot}}
              - {<<: *child, seq: 1}
      passes:
        - files: {session.jsonl: [{version: 4}, *child]}
