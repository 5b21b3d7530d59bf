# Two processes that write one session each number their events on from what they last read. The log then holds a
# common start and two continuations, which may alternate. Each is a session of its own.

sources:
  fork_neighbours:
    description: The session folders that earlier splits of this session made.
    entry: '{log.parent}-fork-*/'

views:
  switches_writer:
    description: Whether this misnumbered row is where the other of two writers takes over.
    value: '!is_repeat && (fork == null ? goes_back : seq != null && seq == waiting_seq && next_seq != null)'

  parting_row:
    description: The first writer's row that holds the seq at which the two part.
    value: numbered_rows.find(each, each.seq + each.count > fork.seq)

  can_split:
    description: Whether every row after the fork continues one of the writers, and a second session has a place to go.
    value: >-
      fork != null && !has_gap && (!fork.after_closers || size(writer_switches) > 1)
      && (log.torn == null || log.torn.line > log.lines)
      && log.parent != '.' && has_text(header, 'id')

  fork_is_dropped:
    description: Whether DSH loads the log up to the fork, and says nothing.
    value: "is_dropped({'torn': false, 'line': fork.line})"

  fork_note:
    description: The message about a fork.
    text: >-
      {fork.name} comes where seq {fork.expected} should: two processes wrote this session, and both went on from
      seq {fork.seq}

state:
  numbered_rows:
    description: Where each seq is. Only a repair reads this, so a check does not pay for it.
    initial: []
    updates:
      - on: [$any]
        requires: [R-01]
        when: seq != null
        append: {line: event.line, seq: seq, count: events_in_row, tokens: "has(data.args) ? 'args' : 'texts'"}

  fork:
    description: The first row of the second writer.
    initial: null
    updates:
      - on: [$any]
        if_fired: [R-02]
        when: fork == null && switches_writer
        set: "this_event.merge({'expected': next_seq, 'after_closers': overwrites_only_closers})"

  writer_switches:
    description: The lines at which the other writer takes over, from the fork on.
    initial: []
    updates:
      - {on: [$any], if_fired: [R-02], when: switches_writer, append: event.line}

  waiting_seq:
    description: The seq with which the other writer would go on.
    initial: null
    updates:
      - {on: [$any], if_fired: [R-02], when: switches_writer, set: next_seq}

  has_gap:
    description: Whether events are lost, which no split can mend. A further fork is left to the next round of repairs.
    initial: false
    updates:
      - {on: [$any], if_fired: [R-02], unless: [is_repeat, switches_writer, goes_back], set: true}

  own_deliveries:
    description: The lines of the delivery markers that name this session. A copy must name itself instead.
    initial: []
    updates:
      - on: [session-log-deepseek/delivery-accepted]
        when: field('sessionId') == header.?id.orValue('')
        append: event.line

repairs:
  X-12-split-fork:
    description: >-
      Split a log that two processes wrote. The session keeps the first writer's events, and a new session beside it
      gets the common start and the second writer's. No event is lost, but an id is invented.
    safety: unsafe
    independent: true
    let:
      taken: fork_neighbours.map(folder, folder.path)
      suffix: >-
        range(size(taken) + 1).map(index, '-fork-' + string(index + 1)).find(each, !(log.parent + each in taken))
      id: header.id + suffix
      copy: {text: '{log.parent}{suffix}/{log.name}'}
      # The second writer's runs of lines, and the first's, by turns.
      runs: (writer_switches + [log.lines + 1]).pairs()
      of_second: runs.transformList(index, run, index % 2 == 0, run)
      # A packed row may be common only in part.
      common_tokens: fork.seq - parting_row.seq
      first_run: '[parting_row.line + (common_tokens > 0 ? 1 : 0), fork.line]'
      of_first: '([first_run] + runs.except(of_second)).filter(run, run[0] < run[1])'
    steps:
      - {copy: '{log.path}', to: '{copy}'}
      - {set_in_line: '{copy}', line: 1, keys: "['id']", value: id}
      - set_in_line: '{copy}'
        for: own_deliveries
        as: line
        unless: of_first.exists(run, run[0] <= line && line < run[1])
        line: line
        keys: "['data', 'sessionId']"
        value: id
      - unset_in_line: '{copy}'
        for: "range(common_tokens, parting_row.count).flatMap(at, [[parting_row.tokens, at], ['dt', at - 1]])"
        when: common_tokens > 0
        line: parting_row.line
        keys: "['data'] + item"
      - {drop_line: '{copy}', for: of_first, as: run, line: 'run[0]', through: 'run[1] - 1'}
      - {drop_line: '{log.path}', for: of_second, as: run, line: 'run[0]', through: 'run[1] - 1'}
    detail: the second writer's events, from seq {fork.seq} on, are now in the session {id}
