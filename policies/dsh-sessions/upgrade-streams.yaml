# The upgrade folds the chunks that a model streamed into the reply that they spell.

constants:
  # The chunks that sum up a reply. All others are its tokens.
  summary_chunks: [block-end, usage, finish]
  # Flat shapes are the quickest to check, and most rows of a log are chunks.
  usual_chunks:
    text-delta: &token {type: string, index: count, text: string}
    reasoning-delta: *token
    tool-call-delta: {type: string, index: count, id: text, (name): text, argumentsDelta: string}
    block-start: {type: string, index: count, blockType: =text|reasoning|tool-call}
  usual_blocks:
    text: &words {type: string, text: string}
    reasoning: *words
    tool-call: {type: string, id: text, name: text, arguments: string}

views:
  has_seed_length:
    description: Whether the header says how many events a fork inherited.
    value: has(header.seedLength)

  chunk_type:
    description: What an assistant/chunk holds.
    value: data.?chunk.?type.orValue(null)

  attempt_seqs:
    description: The same as `attempt`, but listed only when it is read, which spares a check the work for each chunk.
    cases:
      - {when: attempt_start == null, value: '[]'}
      - {when: latest_other_seq < attempt_start, value: 'range(attempt_start, seq)'}
      - {value: 'range(attempt_start, seq).filter(each, !(each in other_seqs))'}

  cites_unbroken_attempt:
    description: Whether a reply cites all the events since its attempt began. It is told without listing them.
    let:
      entries: row.sourceEventSeqs
      are_all: is_plain_run && size(entries) == seq - attempt_start && entries[0] == attempt_start
    value: >-
      attempt_start != null && latest_other_seq < attempt_start && (are_all || entries == [[attempt_start, seq - 1]])

  is_usual_chunk:
    description: Whether this is an assistant/chunk of a common kind, which no upgrade minds.
    let:
      type: data.chunk.?block.?type.orValue(null)
    cases:
      - {when: event.key != 'assistant/chunk', value: false}
      - when: chunk_type in constants.usual_chunks
        value: misfit(data.chunk, constants.usual_chunks[chunk_type]) == null
      - when: chunk_type == 'block-end'
        value: type in constants.usual_blocks && misfit(data.chunk.block, constants.usual_blocks[type]) == null
      - {value: chunk_type == 'usage' || chunk_type == 'finish'}

  has_usual_blocks:
    description: Whether this is a message without a stream whose blocks, or those of its output, are of common types.
    let:
      inner: "event.key == 'tool/result' ? output_blocks : content"
    value: >-
      is_message_event && (version <= 1 || event.key != 'assistant/message')
      && inner.all(block, has(block.type) && block.type in constants.usual_blocks)

  stream_summary:
    description: The chunks that sum up this reply; none if it has no stream.
    cases:
      - {when: version <= 1, value: "list_at(row, 'sourceEventSeqs') == [] ? [] : attempt_summary"}
      - value: list_at(data, 'stream').map(entry, has(entry.chunk) && isMap(entry.chunk), entry.chunk)

  can_detach_stream:
    description: Whether X-17 applies. Up to format 1, a reply that replaces others has to cite them.
    value: '!event.torn && (appends || version >= 2)'

  detach_advice:
    description: What to do about a reply that does not fit its stream.
    value: "upgrade_advice(can_detach_stream ? 'part the reply from its stream' : null, false)"

state:
  attempt:
    description: The seqs of the chunks that were streamed in the latest attempt at a reply.
    initial: []
    updates:
      - {on: &ends_attempt [assistant/message, llm/retry, llm/retry-started, step/end, turn/end], set: '[]'}
      - on: chunk_types
        requires: [R-02]
        unless: derailed
        splice: 'attempt_is_over ? 0 : size(attempt)'
        count: 'attempt_is_over ? size(attempt) : 0'
        value: range(seq, seq + events_in_row)

  attempt_start:
    description: The seq of the first chunk of the latest attempt, or null.
    initial: null
    updates:
      - {on: *ends_attempt, set: null}
      - {on: chunk_types, when: attempt_start == null || attempt_is_over, set: seq}

  attempt_is_over:
    description: Whether the latest chunk finished its attempt.
    initial: false
    updates:
      - {on: packed_types, when: attempt_is_over, set: false}
      - {on: [assistant/chunk], when: attempt_is_over != (chunk_type == 'finish'), set: '!attempt_is_over'}

  attempt_summary:
    description: The chunks that sum up the latest attempt.
    initial: []
    updates:
      - {on: *ends_attempt, when: version <= 1, set: '[]'}
      - {on: chunk_types, when: attempt_is_over, set: '[]'}
      - {on: [assistant/chunk], when: chunk_type in constants.summary_chunks, append: data.chunk}

  other_seqs:
    description: The seqs of all the events that are not chunks.
    initial: {}
    updates:
      - {on: [$any], when: version <= 1, unless: event.key in chunk_types, put: seq}

  latest_other_seq:
    description: The last of those.
    initial: -1
    updates:
      - {on: [$any], when: [version <= 1, seq != null], unless: event.key in chunk_types, set: seq}

rules:
  - code: U-06
    name: chunks-not-accounted-for
    severity: error
    description: >-
      The upgrade from format 0 or 1 folds streamed chunks into their reply. So a reply cites exactly the chunks of
      its attempt, in order, or none; nothing else cites a chunk; and a fork does not split an attempt.
    requires: [R-03, P-04]
    when: is_converted && version <= 1
    unless: derailed
    subject: '{culprit}'
    fix: '{constants.advice.keep_release}'
    settle: [&forecast {when: forecasting, severity: warning, message: '{finding.message}; {refusal_note}'}]
    checks:
      - on: [assistant/message]
        let:
          entries: row.?sourceEventSeqs.orValue(null)
        unless: entries != null && cites_unbroken_attempt || entries == [] || cited == attempt_seqs
        message: '{the_event} does not cite exactly the chunks of its attempt'
        fix: '{detach_advice}'
        repair: X-17-detach-stream
      - on: message_types.except(['assistant/message'])
        unless: cited.all(each, each in other_seqs)
        message: '{the_event} cites a chunk'
      - on: [assistant/message]
        when: [has_seed_length, 'size(cited) > 0 && cited[0] < inherited_events && inherited_events <= seq']
        message: the header's `seedLength` splits the attempt of {the_event}
      - on: [tool-call-chunks]
        when: field('id') == ''
        message: '{the_event} has an empty call id'
        settle:
          - {when: last_turn_end < finding.line, severity: warning, message: '{finding.message}; {dropped_note}'}
          - *forecast
    examples:
      flags:
        - options: {upgrade: true}
          files:
            session.jsonl:
              - {version: 0}
              - &chunk {type: assistant/chunk, seq: 0, time: 0, data: {}}
              - &second {<<: *chunk, seq: 1}
              - &reply {type: assistant/message, seq: 2, time: 0, data: {}, surfaceOp: append, sourceEventSeqs: [1]}
          repaired: {session.jsonl: [{version: 0}, *chunk, *second, {<<: *reply, sourceEventSeqs: []}]}
        - files: {session.jsonl: [{version: 0}, *chunk, *second, {<<: *reply, type: user/message}]}
        - files:
            session.jsonl: [{version: 0, seedLength: 1}, *chunk, *second, &whole {<<: *reply, sourceEventSeqs: [0, 1]}]
        - files:
            session.jsonl:
              - {version: 0}
              - {type: tool-call-chunks, seq0: 0, time0: 0,
                 data: {turn: 1, step: 1, index: 0, id: '', dt: [], args: [a]}}
      passes:
        - files: {session.jsonl: [{version: 0}, *chunk, *second, *whole]}
        - about: Another event may come between the chunks.
          files:
            session.jsonl: [{version: 0}, *chunk, {<<: *second, type: plan/mode}, {<<: *reply, sourceEventSeqs: [0]}]

  - code: U-08
    name: reply-differs-from-stream
    severity: warning
    description: >-
      Later releases show an older log, but refuse to resume it, if a reply's blocks, usage or replay state are not
      those that its stream ended with. A plugin or a script that edits replies is the usual cause.
    on: [assistant/message]
    requires: [C-09, P-08, U-02, U-04, U-06, U-07]
    let:
      finish: stream_summary.findLast(chunk, chunk.?type.orValue(null) == 'finish')
      usage: stream_summary.findLast(chunk, chunk.?type.orValue(null) == 'usage')
      # DSH leaves tool calls out of a reply that was cut short.
      is_whole: "!has(data.interrupted) && finish.?reason.?kind.orValue(null) != 'max-tokens'"
      part:
        cases:
          - when: is_whole && stream_summary.exists(chunk, has(chunk.block) && !(chunk.block in content))
            text: content
          - {when: "usage.?usage.orValue(null) != field('usage')", text: usage}
          - when: is_whole && has(source.replayState) && finish.?replayState.orValue(null) != source.replayState
            text: replay state
    when: [is_converted, size(stream_summary) > 0 && part != null]
    unless: derailed
    subject: '{culprit}'
    message: the {part} of {the_event} is not what was streamed, so later releases cannot resume this session
    fix: '{detach_advice}'
    repair: X-17-detach-stream
    examples:
      flags:
        - options: {upgrade: true}
          files:
            session.jsonl:
              - {version: 3}
              - &streamed
                type: assistant/message
                seq: 0
                time: 0
                surfaceOp: append
                data: &data
                  turn: 1
                  step: 1
                  message: &message {id: m1, role: assistant, source: {kind: model, provider: a, model: b}, content: []}
                  stream: [{type: chunk, time: 0, chunk: {type: block-end, block: &text {type: text, text: Hello}}}]
          repaired: {session.jsonl: [{version: 3}, {<<: *streamed, data: {<<: *data, stream: []}}]}
      passes:
        - files:
            session.jsonl: [{version: 3}, {<<: *streamed, data: {<<: *data, message: {<<: *message, content: [*text]}}}]
        - files: {session.jsonl: [{version: 4}, *streamed]}

repairs:
  X-17-detach-stream:
    description: >-
      Part a reply from the tokens that were streamed for it. The reply stays as it is. Up to format 1 the tokens
      then count as a failed attempt; in later formats they are dropped.
    safety: unsafe
    when: upgrading && can_detach_stream
    steps:
      - set_in_line: '{log.path}'
        line: event.line
        keys: "version <= 1 ? ['sourceEventSeqs'] : ['data', 'stream']"
        value: '[]'
    detail: >-
      emptied the `{version <= 1 ? 'sourceEventSeqs' : 'stream'}` of a
      reply{attempt == [] ? '' : ', whose chunks begin at seq ' + string(attempt[0])}
