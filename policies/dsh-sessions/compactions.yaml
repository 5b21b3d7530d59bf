# A compaction shortens the surface: it starts, writes a summary, puts a checkpoint message in place of the span that
# it shadows, and ends. A prune shortens one tool result.

constants:
  shadow: {shadowedRange: {start: count, end: count, ...: any}, shadowedSeqs: [count], ...: any}
  compaction_keys: [compactionId, sourceCommandId]

functions:
  belongs_to_compaction:
    description: Whether some data names the open compaction. An upgrade from format 0 fills in an id that is left out.
    args: [owner]
    let:
      filled_in: "version == 0 ? compaction.identity.pick(['compactionId']) : {}"
    value: >-
      compaction != null && isMap(owner)
      && filled_in.merge(owner.pick(constants.compaction_keys)) == compaction.identity

views:
  is_checkpoint:
    description: Whether this message is the one that a compaction puts in place of what it shadows.
    value: "!appends && writer_of(source) == (version < 4 ? 'compact' : 'compact-checkpoint')"

  names_current_turn:
    description: Whether the event's `turn` is the open turn, or null between turns.
    value: 'has(data.turn) && data.turn == (in_turn ? turn : null)'

state:
  compaction:
    description: The open compaction.
    initial: null
    updates:
      - on: [compaction/start]
        when: [is_ordered, isMap(data)]
        set: {identity: data.pick(constants.compaction_keys), summarised: false}
      - {on: [compaction/summary], when: compaction != null, set: "compaction.merge({'summarised': true})"}
      - {on: [compaction/end, session/end-seed], set: null}

  crossing:
    description: The first turn boundary inside a compaction. A restart, marked by session/end-seed, cancels both.
    initial: null
    updates:
      - on: [turn/start, turn/end]
        when: compaction != null && crossing == null && !derailed
        set: this_event
      - {on: [session/end-seed], when: compaction != null, set: null}

rules:
  - code: T-06
    name: broken-compaction
    severity: error
    description: >-
      Compactions do not nest or cross a turn's start or end. Their events share their ids and name the open turn.
      One that succeeds has one summary. What a summary or prune shadows is a span of the surface.
    requires: [R-03, P-03]
    when: is_ordered
    subject: compaction
    fix: '{order_advice}'
    settle: [{when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - on: [compaction/start]
        unless: [derailed, crossing != null, compaction == null]
        message: '{the_event} comes while another compaction is open'
      - on: [compaction/start]
        unless: [derailed, "has_text(data, 'compactionId') || version == 0"]
        message: '{the_event} has no `compactionId`'
      - on: [compaction/summary, compaction/end]
        unless: [derailed, belongs_to_compaction(data)]
        message: '{the_event} does not belong to an open compaction'
      - on: [user/message]
        when: is_checkpoint
        unless: [derailed, belongs_to_compaction(source)]
        message: '{the_event} is a checkpoint that does not belong to an open compaction'
      - on: [compaction/start, compaction/end]
        unless: [derailed, crossing != null, names_current_turn]
        message: '{the_event} does not name the open turn: {position}'
      - on: [compaction/summary]
        when: '!derailed && compaction.summarised'
        message: '{the_event} is the second summary of its compaction'
      - on: [compaction/end]
        unless: [derailed, compaction.summarised || has(data.error)]
        message: '{the_event} ends a compaction that has neither a summary nor an error'
      - on: [compaction/summary, compaction/prune]
        let:
          span: span_of(data.shadowedRange.start, data.shadowedRange.end)
        unless:
          - derailed
          - misfit(data, constants.shadow) == null && span != [] && span == data.shadowedSeqs && span[0] != system_head
        message: what {the_event} shadows is not a span of the surface after the system prompt
      - &crossing
        when: crossing != null && !forecasting
        at: crossing
        details: {seq: crossing.seq, type: crossing.type, tool: null}
        message: '{crossing.name} comes while a compaction is open'
      - <<: *crossing
        when: crossing != null && forecasting
        severity: warning
        message: '{crossing.name} comes while a compaction is open; {refusal_note}'
    examples:
      flags:
        - files:
            session.jsonl:
              - {version: 4}
              - &start {type: compaction/start, seq: 0, time: 0, data: {compactionId: k1, turn: null}}
              - &turn {type: turn/start, seq: 1, time: 0, data: {turn: 1}}
        - files: {session.jsonl: [{version: 4}, *start, {<<: *start, type: compaction/end, seq: 1}]}
        - files: {session.jsonl: [{version: 3}, *start, *turn]}
        - files: {session.jsonl: [{version: 4}, *start, {<<: *start, seq: 1}]}
        - files: {session.jsonl: [{version: 4}, {<<: *start, data: {turn: null}}]}
        - files: {session.jsonl: [{version: 4}, {<<: *start, type: compaction/end}]}
        - files: {session.jsonl: [{version: 4}, {<<: *start, data: {compactionId: k1, turn: 1}}]}
        - files: {session.jsonl: [{version: 4}, {<<: *start, type: compaction/prune}]}
        - about: A checkpoint without the id of its compaction.
          files:
            session.jsonl:
              - {version: 4}
              - *start
              - &prompt {type: user/message, seq: 1, time: 0, surfaceOp: append, data: {}}
              - {type: user/message, seq: 2, time: 0,
                 surfaceOp: {op: replace, startSeq: 1, endSeq: 1}, sourceEventSeqs: [1],
                 data: {source: {kind: compact-checkpoint}}}
        - files:
            session.jsonl:
              - {version: 4}
              - *start
              - *prompt
              - &summary {type: compaction/summary, seq: 2, time: 0, data: {compactionId: k1,
                 shadowedRange: {start: 1, end: 1}, shadowedSeqs: [1]}}
              - {<<: *summary, seq: 3}
      passes:
        - files: {session.jsonl: [{version: 4}, *start, *turn, {type: session/end-seed, seq: 2, time: 0, data: {}}]}
