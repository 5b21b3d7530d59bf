# Every later line is an event. These names for its parts are null or empty where a part is missing.

constants:
  # Beyond this, JavaScript no longer counts exactly.
  largest_whole: 9007199254740991
  # An upgrade renames these before it judges them.
  renamed_since_v0:
    compact/start: compaction/start
    compact/summary: compaction/summary
    compact/prune: compaction/prune
    compact/end: compaction/end

streams:
  event:
    from: 'version <= constants.newest_format && log.readable ? log : null'
    header: true
    key: >-
      event.value.type in constants.renamed_since_v0 && renames_types
        ? constants.renamed_since_v0[event.value.type] : event.value.type
    details: {seq: seq, type: event.key, tool: tool}

functions:
  field:
    description: A value in the event's data, or null.
    args: [key]
    value: data[?key].orValue(null)

  has_text:
    description: Whether a key holds a string that is not empty.
    args: [owner, key]
    let:
      found: owner[?key].orValue(null)
    value: isString(found) && found != ''

  list_at:
    description: The list under a key, or an empty list.
    args: [owner, key]
    let:
      found: owner[?key].orValue(null)
    value: 'isList(found) ? found : []'

views:
  renames_types:
    description: Whether events are judged under the names that an upgrade gives them.
    value: is_converted && version == 0

  row:
    description: The parsed line.
    value: event.value

  data:
    description: The event's `data`, or null.
    value: row.?data.orValue(null)

  seq:
    description: The number of the event, or of the first one in a packed row.
    let:
      claimed: 'is_packed ? row.?seq0.orValue(null) : row.?seq.orValue(null)'
    when: [isInt(claimed), claimed >= 0, claimed <= constants.largest_whole]
    value: claimed

  tool:
    description: The tool that the event is about. A result does not name it, so its call is looked up.
    let:
      id: 'isString(call_id) && call_id in tool_names ? call_id : result.?toolCallId.orValue(null)'
    cases:
      - {when: event.key == 'tool/result' && isString(id), value: 'tool_names[?id].orValue(null)'}
      - {when: "event.key != null && event.key.startsWith('tool/') && has_text(data, 'name')", value: data.name}

  culprit:
    description: Who wrote the event. Findings of one rule about one culprit have one cause, and are reported once.
    cases:
      - {when: tool != null, text: '{event.key} of {tool}'}
      - {when: event.key != null, value: event.key}
      - {text: row}

  this_event:
    description: What a finding that is made after the last line needs to know of this event.
    value: {path: event.path, line: event.line, seq: seq, type: event.key, name: the_event}

  the_event:
    description: The event as a message names it.
    cases:
      - {when: seq != null, text: '{culprit} (seq {seq})'}
      - {value: culprit}

state:
  tool_names:
    description: The tool of each call in this turn, by the call's id.
    initial: {}
    updates:
      - {on: [turn/start], set: '{}'}
      - on: [tool/call]
        when: isString(field('callId')) && has_text(data, 'name')
        put: data.callId
        value: data.name

  derailed:
    description: >-
      Whether an event was lost, misnumbered or out of order. Rules that relate events to each other stop here,
      since all that they went on to find would be echoes of that one fault.
    initial: false
    updates:
      - on: [$any, $invalid]
        if_fired: &lost_event [
          C-01, R-01, R-02, R-03, C-03, C-05, C-06, C-07, C-08, C-10, C-11, C-12, C-14, P-03, P-04, P-05, P-08, P-13]
        set: true
      - {on: [$any], if_fired: &disorder [T-01, T-02, T-03, T-04], set: true}

  surface_is_lost:
    description: The same for the rules on the surface, which go on where only a later release minds the order.
    initial: false
    updates:
      - {on: [$any, $invalid], if_fired: *lost_event, set: true}
      - {on: [$any], if_fired: *disorder, unless: forecasting, set: true}
