# The upgrade from format 2 or older refuses an event that is not exactly as a release of DSH would have written it.

constants:
  no_keys: {}
  keys_since_v2: {assistant/message: stream, session/end-seed: inherited}
  checkpoint_ids: {compactionId: text, (sourceCommandId): text}
  # What a source that lacks one of these can be given, at no loss.
  empty_source_values: {changes: [], entries: [], sections: [], summary: '', senderName: ''}

functions:
  plugin_source_misfits:
    description: What a plugin's source holds besides its name depends on its form, and on whether it is a compaction's.
    args: [origin]
    let:
      ids: origin.pick(constants.compaction_keys)
      is_filled_in: version == 0 && is_from_user && compaction != null
      of_ids:
        cases:
          - {when: writer_of(origin) != 'compact', value: 'misfits(ids, constants.no_keys)'}
          - {value: 'is_filled_in ? [] : misfits(ids, constants.checkpoint_ids)'}
      form: origin.pick(['form', 'sections', 'summary'])
    value: 'of_ids + (has(origin.form) ? misfits(form, constants.plugin_forms) : [])'

  plugin_source_fault:
    description: The first of those, or null.
    args: [origin]
    value: plugin_source_misfits(origin).first().?message.orValue(null)

  filling_for:
    description: The value for a key that a source lacks, as a list of one, if there is only one that it could have.
    args: [fault]
    let:
      key: fault.keys.last().value()
    cases:
      - {unless: "fault.problem == 'missing' && fault.keys.takeLast(2)[0] == 'source'", value: '[]'}
      - {when: key in constants.empty_source_values, value: '[constants.empty_source_values[key]]'}
      - {when: key == 'form', value: "[fault.shape.drop(1)]"}
      - {value: '[]'}

views:
  data_shapes:
    description: The shape of each type's data in this log's format.
    cases:
      - {when: version == 0, value: constants.released_data.merge(constants.released_data_in_v0)}
      - {when: version == 2, value: constants.released_data.merge(constants.released_data_in_v2)}
      - {value: constants.released_data}

  converted_data:
    description: The event's data once a legacy message in it is converted, and an id that it may lack is filled in.
    cases:
      - when: version == 0 && event.key in constants.filled_in_v0 && isMap(data)
        value: "{constants.filled_in_v0[event.key]: 'legacy'}.merge(data)"
      - {unless: version == 0 && is_legacy_message, value: data}
      - {when: event.key == 'user/message', value: data.merge(message)}
      - value: "data.without(constants.legacy_message_keys[event.key].has).merge({'message': message})"

  shape_faults:
    description: Every place where this event is not of its shape, with its keys from the top of the line.
    let:
      of_data: "misfits(converted_data, data_shapes[event.key]).map(each, each.merge({'keys': ['data'] + each.keys}))"
      of_plugins:
        for: 'event.key in message_holders ? plugin_messages : []'
        as: index
        value: >-
          plugin_source_misfits(messages[index].source).map(each, each.merge({'keys': source_keys(index) + each.keys}))
    value: (of_data + of_plugins.flatten()).indexBy(fault, toJson(fault.keys)).values()

  keys_to_drop:
    description: The keys that are unknown, or that may be left out and hold a wrong value.
    value: shape_faults.map(fault, !fault.required, fault.keys)

  can_mend_shape:
    description: >-
      Whether dropping and filling keys gives this event its shape. The message of a legacy event is not where its
      faults say.
    let:
      is_elsewhere: version == 0 && is_legacy_message && event.key != 'user/message'
    value: >-
      !event.torn && shape_faults.all(fault, !fault.required || filling_for(fault) != [])
      && !(is_elsewhere && shape_faults.exists(fault, fault.keys[1] == 'message'))

  dropped_names:
    description: Those keys as a finding or a repair names them. Their values may be private.
    value: "keys_to_drop.map(keys, '`' + keys.drop(1).filter(key, isString(key)).join('.') + '`').distinct()"

  is_shorter_than_seed:
    description: Whether the header says that more events were inherited than the log has.
    value: next_seq != null && inherited_events > next_seq

  shape_advice:
    description: What to do about an event that is not of its shape.
    cases:
      - {unless: can_mend_shape, value: constants.advice.keep_release}
      - {when: size(keys_to_drop) > 0, value: "upgrade_advice('drop ' + show(dropped_names), false)"}
      - {value: "upgrade_advice('add what it lacks', true)"}

rules:
  - code: U-02
    name: unreleased-shape
    severity: error
    description: >-
      A log of format 0 to 2 is not upgraded if an event has a key too many or too few, or a mistyped value.
      Plugins that add keys of their own are the usual cause.
    requires: [R-01, R-03, C-04, C-08, C-09, C-14, P-01, P-02, P-08, P-13, U-03]
    when: upgrades_strictly
    subject: '{culprit}'
    fix: '{constants.advice.keep_release}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      # R-01 has checked the rest of a packed row.
      - on: packed_types
        unless: isInt(row.data.index) && (is_usual_packed_row || misfit(row.data.index, 'count') == null)
        message: the `index` of {the_event} is not a whole number from 0 up
      - on: constants.keys_since_v2.keys()
        when: [version <= 1, isMap(data), 'constants.keys_since_v2[event.key] in data']
        message: '{the_event} has `{constants.keys_since_v2[event.key]}`, which format {version} does not define'
        fix: '{shape_advice}'
        repair: [X-16-drop-keys, X-16-fill-source]
      - on: data_shapes.keys().intersect(released_types)
        let:
          mistake: misfit(converted_data, data_shapes[event.key])
        when: '!is_usual_chunk && mistake != null'
        message: 'the data of {the_event} cannot be upgraded: {mistake}'
        fix: '{shape_advice}'
        repair: [X-16-drop-keys, X-16-fill-source]
      - on: message_holders.except(['assistant/message', 'tool/result'])
        let:
          mistake: >-
            plugin_messages.map(index, plugin_source_fault(messages[index].source)).find(fault, fault != null)
        when: mistake != null
        message: 'a source in {the_event} cannot be upgraded: {mistake}'
        fix: '{shape_advice}'
        repair: [X-16-drop-keys, X-16-fill-source]
      - on: message_holders.except(['assistant/message', 'tool/result'])
        for: messages.map(each, source_value_fault(each))
        as: mistake
        when: mistake != null
        message: 'a source in {the_event} cannot be upgraded: {mistake}'
      - on: constants.types_with_value_rules
        when: value_fault != null
        message: 'the data of {the_event} cannot be upgraded: {value_fault}'
      - &short
        when: upgrading && is_shorter_than_seed
        at: log.first
        subject: seedLength
        message: the header's `seedLength` is {inherited_events}, but the log has {next_seq} events
      - <<: *short
        when: forecasting && is_shorter_than_seed
        severity: warning
        message: the header's `seedLength` is {inherited_events}, but the log has {next_seq} events; {refusal_note}
    examples:
      flags:
        - about: A key of a later format.
          files: {session.jsonl: [{version: 1}, {type: session/end-seed, seq: 0, time: 0, data: {inherited: true}}]}
        - files: {session.jsonl: [{version: 0}, &plan {type: plan/mode, seq: 0, time: 0, data: {active: true, by: me}}]}
        - about: A key of a plugin's own.
          options: &upgrade {upgrade: true}
          files: {session.jsonl: [{version: 0}, *plan]}
          repaired: {session.jsonl: [{version: 0}, {<<: *plan, data: {active: true}}]}
        - about: A summary on a source that is no notice.
          options: *upgrade
          files:
            session.jsonl:
              - {version: 0}
              - &user
                {type: user/message, seq: 0, time: 0, surfaceOp: append,
                 data: &message
                   {id: m1, role: user, content: [], source: {kind: plugin, plugin: tips, form: relay, summary: A tip}}}
          repaired:
            session.jsonl:
              - {version: 0}
              - {<<: *user, data: {<<: *message, source: {kind: plugin, plugin: tips, form: relay}}}
        - about: Instructions that do not say what changed.
          options: *upgrade
          files: {session.jsonl: [{version: 1}, {<<: *user, data: {<<: *message, source: {kind: agent-instructions}}}]}
          repaired:
            session.jsonl:
              - {version: 1}
              - {<<: *user, data: {<<: *message, source: {kind: agent-instructions, form: instructions, changes: []}}}
        - files:
            session.jsonl:
              - {version: 2}
              - {<<: *user, data: {<<: *message, source: {kind: goal, goalId: g1, revision: 1, round: 0}}}
        - about: There is no 30 February.
          files:
            session.jsonl:
              - {version: 2}
              - &dispatch
                {type: schedule/change, seq: 0, time: 0,
                 data: &accepted {version: 1, operation: dispatch, id: a, acceptedAt: '2028-02-30T09:00:00.000Z'}}
        - files:
            session.jsonl:
              - {version: 0}
              - {type: text-chunks, seq0: 0, time0: 0, data: {turn: 1, step: 1, index: 0.5, dt: [], texts: [a]}}
        - files: &seeded {session.jsonl: [{version: 0, seedLength: 3}]}
        - {files: *seeded, options: *upgrade}
      passes:
        - files: {session.jsonl: [{version: 0}, {<<: *plan, data: {active: true}}]}
        - files: {session.jsonl: [{version: 3}, *plan]}
        - files:
            session.jsonl:
              - {version: 2}
              - {<<: *dispatch, data: {<<: *accepted, acceptedAt: '2028-02-29T09:00:00.000Z'}}

repairs:
  X-16-drop-keys:
    description: >-
      Remove the keys that the upgrade does not know, and those that may be left out and hold a wrong value.
      What they held stays only in the backup.
    safety: unsafe
    when: upgrading && can_mend_shape && keys_to_drop != []
    steps:
      - {unset_in_line: '{log.path}', for: keys_to_drop, as: keys, line: event.line, keys: keys}
    detail: dropped {dropped_names} from {event.key}

  X-16-fill-source:
    description: Give a source the empty list or text that it lacks, such as `changes`, or the one `form` of its kind.
    safety: safe
    when: upgrading && can_mend_shape
    steps:
      - {set_in_line: '{log.path}', for: shape_faults, line: event.line, keys: item.keys, value: 'filling_for(item)[0]'}
    detail: added {shape_faults.map(fault, fault.keys.last().value()).distinct()} to a source in {event.key}
