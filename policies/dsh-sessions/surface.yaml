# The surface is the list of messages that the model sees. A message is appended to it, or replaces a span of it,
# as when old turns are summarised. It may cite the events that it came from.

constants:
  replace_until_v2: {op: =replace, start: count, end: count}
  # An upgrade from format 0 or 1 writes the span afresh, and reads only its ends.
  replace_when_rewritten: {start: count, end: count, ...: any}
  replace_since_v3: {op: =replace, startSeq: count, endSeq: count}

functions:
  span_of:
    description: The seqs on the surface from one to another; empty unless both are there, in that order.
    args: [first, last]
    let:
      from: surface.indexOf(first)
      to: surface.indexOf(last, from)
    value: 'from >= 0 && to >= 0 ? surface.slice(from, to + 1) : []'

views:
  is_message_event:
    description: Whether this event is a message.
    value: event.key in message_types

  appends:
    description: Whether this message goes to the end of the surface.
    value: row.?surfaceOp.orValue(null) == 'append'

  replace_shape:
    description: The shape of a `surfaceOp` that replaces a span.
    cases:
      - {when: version >= 3, value: constants.replace_since_v3}
      - {when: upgrading && version <= 1, value: constants.replace_when_rewritten}
      - {value: constants.replace_until_v2}

  is_folded:
    description: Whether this is a chunk that an upgrade folds into its reply, and whose other keys it forgets.
    value: upgrading && version <= 1 && event.key == 'assistant/chunk'

  replaced:
    description: The seqs that this message replaces.
    cases:
      - {when: appends, value: '[]'}
      - {when: version >= 3, value: 'span_of(row.surfaceOp.startSeq, row.surfaceOp.endSeq)'}
      - {value: 'span_of(row.surfaceOp.start, row.surfaceOp.end)'}

  cited:
    description: The seqs that this message cites, with each [first, last] pair written out.
    value: "list_at(row, 'sourceEventSeqs').flatMap(entry, isList(entry) ? range(entry[0], entry[1] + 1) : [entry])"

  is_citation_list:
    description: >-
      Whether `sourceEventSeqs` is made of seqs and pairs of them, ascends if it has a pair, and is no longer than
      the log so far.
    let:
      has_pairs: row.sourceEventSeqs.exists(entry, isList(entry))
      count: 'row.sourceEventSeqs.map(entry, isList(entry) ? entry[1] - entry[0] + 1 : 1).sum()'
    value: >-
      isList(row.sourceEventSeqs) && cited_ends.allWhole(0, constants.largest_whole)
      && (!has_pairs || cited_ends.isAscending()) && count <= seq

  is_plain_run:
    description: Whether `sourceEventSeqs` is a list of earlier seqs in order, without pairs, as it usually is.
    value: row.sourceEventSeqs.allWhole(0, seq - 1) && row.sourceEventSeqs.isAscending()

  cited_ends:
    description: The entries of `sourceEventSeqs`, with each pair as its two ends.
    value: 'row.sourceEventSeqs.flatMap(entry, isList(entry) && size(entry) == 2 ? entry.distinct() : [entry])'

  result_identity:
    description: All of a tool result but the tool's output. A converted legacy result has no id of its own.
    let:
      legacy: version == 0 && is_legacy_message
    value:
      id: 'legacy ? null : message.id'
      rest:
        - "legacy ? data.without(constants.legacy_message_keys[event.key].has) : data.without(['message'])"
        - message.without(['id', 'content'])
        - "is_wrapped ? result.without(['content']) : null"

state:
  surface:
    initial: []
    updates:
      - {on: message_types, when: appends, append: seq}
      - on: message_types
        requires: [P-05]
        unless: [appends, surface_is_lost]
        splice: surface.indexOf(replaced[0])
        count: size(replaced)
        value: '[seq]'

  system_head:
    description: The seq of the system message that opens the surface, if one does.
    initial: null
    updates:
      - on: [system/message]
        requires: [P-05]
        when: [version >= 3, '!surface_is_lost', 'appends ? size(surface) == 0 : replaced[0] == surface[0]']
        set: seq

  results_on_surface:
    description: Each tool result that a later one may replace, by seq.
    initial: {}
    updates:
      - {on: [tool/result], requires: [C-12], unless: surface_is_lost, put: seq, value: result_identity}
      - {on: message_types, requires: [P-05], for: replaced, as: old, remove: old}

rules:
  - code: P-03
    name: wrong-surface-marker
    severity: error
    description: >-
      A message has a `surfaceOp`, which is `append` or a span to replace. No other event has that key or
      `sourceEventSeqs`, except an ignorable event of unknown type from format 3 on.
    requires: [R-03]
    final: version == 3 && is_forgiving(event.torn)
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - {on: message_types, unless: has(row.surfaceOp), message: '{the_event} has no `surfaceOp`'}
      - on: message_types
        let:
          mistake: misfit(row.surfaceOp, replace_shape)
        when: '!appends && mistake != null'
        message: 'the `surfaceOp` of {the_event} is neither `append` nor a span to replace: {mistake}'
      - on: [$any]
        when: has(row.surfaceOp) || has(row.sourceEventSeqs)
        unless:
          - is_message_event
          - is_packed
          - is_folded
          - '!is_known_type && (version >= 3 || !has(row.ignorable))'
          # An upgrade stops at such a row before it looks at its type.
          - upgrading && has(row.sourceEventSeqs) && !is_citation_list
        message: '{the_event} is no message, but has `surfaceOp` or `sourceEventSeqs`'
    settle: &dropped_in_v3
      - {when: version == 3 && is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
    examples:
      flags:
        - files: {session.jsonl: [{version: 4}, {type: user/message, seq: 0, time: 0, data: {}}]}
        - files: {session.jsonl: [{version: 4}, {type: plan/mode, seq: 0, time: 0, data: {}, surfaceOp: append}]}
        - files: {session.jsonl: [{version: 4}, {type: user/message, seq: 0, time: 0, surfaceOp: prepend, data: {}}]}
      passes:
        - files:
            session.jsonl: [{version: 4}, &first {type: user/message, seq: 0, time: 0, data: {}, surfaceOp: append}]

  - code: P-04
    name: bad-citation
    severity: error
    description: >-
      `sourceEventSeqs` lists distinct earlier events. If it has a `[first, last]` pair, the whole list ascends.
      It is not empty, except on an assistant message, which from format 2 on has none at all.
    on: [$any]
    requires: [P-03]
    final: is_forgiving(event.torn) && (version >= 2 || !is_citation_list)
    let:
      entries: row.sourceEventSeqs
    when: has(row.sourceEventSeqs)
    unless: [is_packed, is_folded && is_citation_list]
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - unless: is_plain_run || is_citation_list
        message: the `sourceEventSeqs` of {the_event} are not a well-formed list of earlier events
        settle:
          - {when: is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
      - when: version >= 2 && event.key == 'assistant/message'
        message: '{the_event} has `sourceEventSeqs`, which format {version} does not allow there'
        settle: *dropped_in_v3
      - when: entries == [] && event.key != 'assistant/message'
        message: the `sourceEventSeqs` of {the_event} are empty
        settle: *dropped_in_v3
      - unless: is_plain_run || cited_ends.max() < seq && cited_ends.duplicates() == []
        message: '{the_event} cites itself, a later event, or one event twice'
        settle:
          - {when: version >= 2 && is_dropped(finding), severity: warning, message: '{finding.message}; {dropped_note}'}
    examples:
      flags:
        - files: {session.jsonl.zstd: [{version: 4}, *first, {<<: *first, seq: 1, sourceEventSeqs: [1]}]}
        - files: {session.jsonl.zstd: [{version: 4}, *first, {<<: *first, seq: 1, sourceEventSeqs: [0, [0, 0]]}]}
        - files:
            session.jsonl: [{version: 4}, *first, {<<: *first, seq: 1, type: assistant/message, sourceEventSeqs: [0]}]
        - files: {session.jsonl: [{version: 4}, {<<: *first, sourceEventSeqs: []}]}
      passes:
        - files: {session.jsonl.zstd: [{version: 4}, *first, {<<: *first, seq: 1, sourceEventSeqs: [[0, 0]]}]}

  - code: P-05
    name: bad-replacement
    severity: error
    description: >-
      A replacement names a span of the surface, and cites every message in it. From format 3 on, a system message
      at the head of the surface is replaced only by another, and alone.
    on: message_types
    requires: [P-04]
    unless: [appends, surface_is_lost]
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - {when: size(replaced) == 0, message: '{the_event} replaces a span that is not on the surface'}
      - unless: replaced.isSubsetOf(cited)
        message: '{the_event} replaces seq {replaced.except(cited)[0]} without citing it'
      - when: replaced[0] == system_head && (event.key != 'system/message' || size(replaced) > 1)
        message: '{the_event} replaces the system prompt'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 0}
              - *first
              - &second {<<: *first, seq: 1, surfaceOp: {op: replace, start: 0, end: 0}}
        - files: {session.jsonl: [{version: 0}, {<<: *second, seq: 0}]}
        - about: A prompt in place of the system prompt.
          files:
            session.jsonl:
              - {version: 3}
              - {<<: *first, type: system/message}
              - {<<: *second, surfaceOp: {op: replace, startSeq: 0, endSeq: 0}, sourceEventSeqs: [0]}
      passes:
        - files: {session.jsonl: [{version: 0}, *first, {<<: *second, sourceEventSeqs: [0]}]}

  - code: P-06
    name: result-rewritten
    severity: error
    description: A tool result may replace one earlier result, to shorten its output. Nothing else may change.
    on: [tool/result]
    requires: [P-09, P-05]
    let:
      old: results_on_surface[replaced[0]]
      new: result_identity
    unless: [appends, surface_is_lost]
    subject: '{culprit}'
    fix: '{constants.advice.report}'
    checks:
      - unless: size(replaced) == 1 && replaced[0] in results_on_surface
        message: '{the_event} replaces something other than one tool result'
      - unless: old.rest == new.rest && (old.id == new.id || null in [old.id, new.id])
        message: '{the_event} changes more than the output of seq {replaced[0]}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &result
                {type: tool/result, seq: 0, time: 0, surfaceOp: append,
                 data: {message: &message
                   {id: m1, role: tool, source: {kind: tool, callId: c1}, toolCallId: c1, content: []}}}
              - &shortened
                {<<: *result, seq: 1, surfaceOp: {op: replace, startSeq: 0, endSeq: 0}, sourceEventSeqs: [0],
                 data: {message: {<<: *message, id: m2}}}
        - about: A result in place of a prompt.
          files:
            session.jsonl:
              - {version: 4}
              - {<<: *first, data: {id: m0, role: user, source: {kind: user}, content: []}}
              - *shortened
      passes:
        - files:
            session.jsonl:
              - {version: 4}
              - *result
              - {<<: *shortened, data: {message: {<<: *message, content: [{type: text, text: shorter}]}}}
