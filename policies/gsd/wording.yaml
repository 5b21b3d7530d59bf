# The words in which people say how far some work has come, and how to tell whether two titles name one thing.
# Words are matched in lower case. Each list has English first, and other languages after it.

params:
  status_titles:
    default: [status, state, statut, état, estado, situação, stato, stand, stan, durum, статус,
              状态, 狀態, 状態, ステータス, 상태]
    items: string
    description: The titles, in lower case, of a column or a field that gives a status.
  quoted_width:
    default: 60
    min: 1
    description: How many characters of a file's text a message quotes.
  compared_letters:
    default: 4
    min: 1
    description: How many of their first letters make two words of a title the same, as in "Loan" and "Loans".

patterns:
  # The end of a word in any script.
  word_end: '(?![\p{L}\p{N}])'

  # The word "phase".
  phase_noun: 'phase|fase|faza|étape|etapa?|etappe|vaihe|фаза|этап|阶段|階段|フェーズ|단계'
  # The word "plans".
  plans_noun: 'plans?|pläne|planes|planos|piani|plannen|plany|планы|计划|計劃|計画|プラン|계획'

  # What is said of a milestone that has reached its users.
  released_words: "shipped|released|delivered|deployed|launched\
    |livrée?s?|publiée?s?|(?:aus)?geliefert|veröffentlicht|entregad[oa]|publicad[oa]|lan[zç]ad[oa]|entregue\
    |rilasciat[oa]|выпущен[ао]?|已?发布|已?交付|已上线|リリース済み?|出荷済み?"
  # How a status starts.
  done_words: "completed?|done|finished|verified|implemented|passed|(?&released_words)\
    |terminée?s?|achevée?s?|faite?|fertig|abgeschlossen|erledigt|complet(?:ad|at)?[oa]|terminad[oa]|hecho\
    |finalizad[oa]|conclu[ií]d[oa]|feito|fatto|voltooid|afgerond|klart?|valmis|ukończon[aeoy]|gotow[aey]|tamamlandı\
    |заверш[её]н[аоы]?|выполнен[аоы]?|готово|已?完成|完了(?:済み?)?|완료됨?"
  busy_words: "in[ _-](?:progress|flight)|executing|execution (?:started|in progress)|under ?way|ongoing|wip\
    |(?:running|working|building|implementing)(?! \\p{L}+ (?&done_words))\
    |(?:exécution )?en cours|in arbeit|in bearbeitung|läuft|en curso|en progreso|ejecutando|em andamento|em progresso\
    |executando|in corso|bezig|pågår|kesken|w toku|в работе|в процессе|进行中|進行中|执行中|実行中|진행 ?중"
  unstarted_words: "not[ _-](?:yet )?(?:started|begun|planned)(?: yet)?|unstarted|pending(?: execution)?|planned\
    |planning(?: complete| done)?|to[ -]?do|to be done|queued|scheduled|upcoming|ready to (?:plan|execute|discuss)\
    |(?:non|pas) (?:commencée?|démarrée?)|à faire|à venir|en attente|(?:noch )?nicht (?:begonnen|gestartet)\
    |(?:noch )?offen|ausstehend|geplant|pendiente|no iniciad[oa]|sin (?:empezar|iniciar|comenzar)|por hacer|pendente\
    |não iniciad[oa]|a fazer|non iniziat[oa]|da fare|in attesa|niet (?:gestart|begonnen)|не начат[ао]?|ожидает\
    |未开始|未開始|未完成|待开始|待完成|待处理|待办|未着手|대기|미시작"
  set_aside_words: "deferred|postponed|parked|cancell?ed|dropped|skipped|superseded|descoped|out[ -]of[ -]scope\
    |removed|abandoned|withdrawn|rejected|obsolete|won.?t (?:do|fix)|(?:moved|pushed) to\
    |reportée?|différée?|annulée?|abandonnée?|verschoben|zurückgestellt|vertagt|gestrichen|aplazad[oa]|diferid[oa]\
    |pospuest[oa]|cancelad[oa]|adiad[oa]|rinviat[oa]|uitgesteld|отложен[ао]?|已?推迟|已?取消|已?延期|延后|保留|보류"
  waiting_words: '(?&unstarted_words)|(?&set_aside_words)'
  # A status, by its kind.
  row_status: '(?i)^(?:(?<done>(?&done_words))|(?<busy>(?&busy_words))|(?<waiting>(?&waiting_words)))(?&word_end)'
  set_aside_status: '^(?&set_aside_words)(?&word_end)'
  reservation:
    description: Words anywhere in a status which say that something is still awaited.
    regex: '(?i)\b(?:pending|awaiting|waiting|blocked|paused|on hold|except|partial(?:ly)?|not yet)\b'
    matches: ['Implemented, awaiting review']
    rejects: [Complete (May)]
  side_remark:
    description: What may follow the first words of a status and stay true when those change. It may be nothing.
    regex: '^`?(?:$|\s*[(\[—–-](?!.*(?:\d/\d|%|(?&reservation))))'
    matches: [' (May)', ' — Sam']
    rejects: [' review', ' (1/2)', ' (blocked by the printer)']
  status_symbol:
    description: A cell that gives a status by a symbol or a box alone.
    regex: >-
      (?x) ^ \s*+ (?: (?<done>[✅✓✔☑🟢]|\[[xX]\]) | (?<busy>[🚧🔄🔨🟡◆◐▶]) | (?<waiting>[⬜☐○⚪⏳📋🔲❌✗]|\[[ ]\]) )
      \x{FE0F}? \s*+ $
    matches: [' ✅ ', '[ ]']
    rejects: ['✅ 3/4', '-']
  # The bar between two cells.
  cell_border: '(?<!\\)\|'

  # Part of the title of a column that counts plans.
  plans_label: 'plan|^(?:progress|done|completed?)$|(?&plans_noun)'

  # What a title has besides its words: a note in brackets, and words that any title may have.
  title_filler: '\([^)]*\)|\b(?:and|the|for|with|of|to|in|a|an|und|et|de)\b'
  # A letter of another script than the Latin.
  foreign_letter: '(?!\p{Latin})\p{L}'
  # A word of a title. In a script without spaces, each character is one.
  title_token: '[\p{Han}\p{Hiragana}\p{Katakana}]|(?:(?![\p{Han}\p{Hiragana}\p{Katakana}])[\p{L}\p{N}])+'

functions:
  progress_of:
    description: What a status comes to - done, busy, waiting or null.
    args: [status]
    let:
      found: status.lower().capture(patterns.row_status)
    when: [status != null, found != null]
    value: "['done', 'busy', 'waiting'].find(progress, found[progress] != null)"

  status_words:
    description: The words that start a status and give its kind; all of it if they are unknown.
    args: [status]
    value: status.lower().capture(patterns.row_status).?match.orValue(status)

  is_qualified:
    description: Whether a status says more than its first words, as "Pending review" does. No safe repair rewords it.
    args: [status]
    value: '!status.drop(size(status_words(status))).matches(patterns.side_remark)'

  outdated_part:
    description: The start of a status that a new one replaces. A side remark stays.
    args: [status]
    value: 'is_qualified(status) ? status : status_words(status)'

  written_cell:
    description: A cell of a table row as it is written, with its symbols.
    args: [row, column]
    let:
      line: row.text.trim()
    value: "line.splitOn(patterns.cell_border).drop(line.startsWith('|') ? 1 : 0)[?column].orValue('').trim()"

  progress_in_cell:
    description: What the status in a row's cell comes to. Clean text has no symbols, so they are read from the line.
    args: [row, column]
    let:
      in_words: progress_of(row.cells[?column].orValue(''))
      found: written_cell(row, column).capture(patterns.status_symbol)
    cases:
      - {when: in_words != null, value: in_words}
      - {when: found != null, value: "['done', 'busy', 'waiting'].find(progress, found[progress] != null)"}

  title_words:
    description: The words of a title that tell it from others, in lower case.
    args: [title]
    value: title.lower().replaceAll(patterns.title_filler, ' ').findAll(patterns.title_token)

  title_stems:
    description: The first letters of each word in a title.
    args: [title]
    value: title_words(title).map(word, word.take(params.compared_letters)).distinct()

  may_be_translated:
    description: Whether just one of two titles is in another script than the Latin, so that they cannot be compared.
    args: [title, other]
    value: title.matches(patterns.foreign_letter) != other.matches(patterns.foreign_letter)

  are_alike:
    description: Whether two titles may name one thing, since most words of the shorter are in the longer.
    args: [title, other]
    let:
      stems: title_stems(title)
      other_stems: title_stems(other)
      fewest: '[size(stems), size(other_stems)].min()'
      shared: size(stems.intersect(other_stems))
    value: title == other || fewest == 0 || shared > fewest - shared
