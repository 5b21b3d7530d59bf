# How phases are numbered. An id is what people write (SL-03, 02.1, 3a). Its key is what rules compare (3, 2.1, 3A).

params:
  sentinel_numbers:
    default: [0, 999]
    items: integer
    description: First numbers of phases that stand outside the sequence, such as drafts (0) and the backlog (999).

patterns:
  project_code:
    description: The SL- of SL-03.
    regex: '[A-Z][A-Z0-9_]*-'
  id_ending:
    description: 'What may follow the number: a letter, then decimals. It must end the word.'
    regex: '[A-Za-z]?(?:\.\d+)*(?![A-Za-z0-9])'
    matches: ['a', '.1', 'B.2.3']
    rejects: ['ab']
    whole: true
  phase_id:
    description: A whole id, as a roadmap writes it.
    regex: '(?&project_code)?(?<id>(?&number)(?:-\d+)*(?&id_ending))'
    matches: ['3', '03A', '2.1', 'SL-07', '2-01']
    rejects: ['3rd', 'v3']
    whole: true
  phase_word:
    description: The word before an id.
    regex: '(?i:phase)[\t\p{Zs}]+'
  bracket_code:
    description: The SL.02 of the bracket convention, in which 02 is the milestone.
    regex: '[A-Z][A-Z0-9_]*\.(?<bracket>(?&number))'
    matches: ['SL.02']
    rejects: ['SL-02']
    whole: true
  phase_label:
    description: What comes before an id. Clean text has lost the opening bracket.
    regex: '\[?(?&bracket_code)\]\s*(?&phase_word)?|(?i:(?&phase_noun))(?:[\t\p{Zs}]+|(?<=\p{Lo}))'
    matches: ['Phase ', 'Fase ', 阶段, '[SL.02] ', 'SL.02] Phase ']
    rejects: ['Phases ']
    whole: true
  padding:
    description: The zeros that a key drops.
    regex: '(?<!\d)0+(?=\d)'
    matches: ['03', '2.01']
    rejects: ['10', '0']

  short_id:
    description: An id without hyphens. Outside a roadmap, 02-01-auth may be phase 2 or phase 2-1.
    regex: '(?&number)(?&id_ending)'
    matches: ['02', '2.1', '3a']
    rejects: ['02-01']
    whole: true
  long_id:
    description: An id with hyphens, each before two digits.
    regex: '(?&number)(?:-\d\d)+(?&id_ending)'
    matches: ['02-01']
    rejects: ['10-7']
    whole: true
  both_readings:
    description: Captures `short`, and `long` too where the text can be read that way.
    regex: '(?:(?=(?<long>(?&long_id)))|)(?<short>(?&short_id))'
  numbered_name:
    description: The id that starts the name of a directory or file.
    regex: '^(?i:(?&bracket_code)-|(?&project_code))?(?&both_readings)'
    matches: ['02-loans', 'sl-02-loans', 'SL.02-01-loans']
    rejects: ['loans', '2fa-login']

views:
  ids_have_milestones:
    description: Whether the project numbers its phases 2-01, 2-02 in milestone 2.
    value: effective_setting(['phase_id_convention']) == 'milestone-prefixed'
  ids_have_brackets:
    description: Whether the project writes phase 1 of milestone 2 as [SL.02] 01, and its directory as SL.02-01-title.
    value: effective_setting(['phase_id_convention']) == 'bracket'
  current_bracket:
    description: The number of the milestone under way. STATE.md gives it, else the last directory or the first heading.
    let:
      in_names: directory_entries.map(folder, folder.name.capture(patterns.numbered_name))
      in_headings: roadmap.headings.map(heading, heading.clean.capture(patterns.declaration))
      matches: in_names.reverse() + in_headings
      written: matches.map(found, found.?bracket.orValue(null)).find(number, number != null)
    cases:
      - {when: current_milestone != null, value: first_number(current_milestone)}
      - {when: written != null, value: int(written)}
  names_are_free:
    description: Whether the project names its phases instead of numbering them.
    value: effective_setting(['phase_naming']) == 'custom'

functions:
  key_of:
    description: The key of an id that has no project code.
    args: [id]
    value: id.replaceAll(patterns.padding, '').upperAscii()

  key_in:
    description: >-
      The key for a match that has `id`. With brackets each milestone counts anew, so only the one under way has plain
      keys: while that is 2, [SL.02] 01 is 1 and [SL.01] 01 is 1-1.
    args: [found]
    let:
      bracket: found.?bracket.orValue(null)
    value: "key_of(bracket == null || current_bracket in [null, int(bracket)] ? found.id : bracket + '-' + found.id)"

  choose_key:
    description: The key for a match of `both_readings`, or null. The long one needs the config or a roadmap behind it.
    args: [readings]
    when: readings != null
    cases:
      - when: readings.?bracket.orValue(null) != null
        value: "key_in({'bracket': readings.bracket, 'id': readings.short})"
      - when: [readings.long != null, ids_have_milestones || is_listed(key_of(readings.long))]
        value: key_of(readings.long)
      - value: key_of(readings.short)

  short_key_of:
    description: The short key that starts a name, or null.
    args: [name]
    let:
      readings: name.capture(patterns.numbered_name)
    when: readings != null
    value: key_of(readings.short)

  first_number:
    description: The 2 of the key 2.1, or of the version v2.1.
    args: [text]
    value: int(text.capture(patterns.number).match)

  is_sentinel:
    description: Whether the phase stands outside the sequence, as a draft or a backlog item does.
    args: [key]
    value: first_number(key) in params.sentinel_numbers

  comes_after:
    description: Whether a key is later than another, in the order 2, 2.1, 2.10, 2A, 10.
    args: [key, other]
    value: key.naturalKey() > other.naturalKey()
