# The words in which people say how far some work has come, and how to tell whether two titles name one thing.
# Words are matched in lower case. Each list has English first, and other languages after it.

params:
  status_titles:
    default: [status, statut, état, estado, stato, stand, статус, 状态, 狀態, 状態, ステータス, 상태]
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

  # How a status starts.
  done_words: "completed?|done|shipped|finished|delivered|verified\
    |terminée?s?|livrée?s?|achevée?s?|faite?|fertig|abgeschlossen|erledigt|complet(?:ad|at)?[oa]|terminad[oa]|hecho\
    |conclu[ií]d[oa]|feito|voltooid|ukończon[aeoy]|заверш[её]н[аоы]?|выполнен[аоы]?|готово\
    |已?完成|完了(?:済み?)?|완료됨?"
  busy_words: "in[ -]progress|executing|under ?way|ongoing\
    |en cours|in arbeit|in bearbeitung|läuft|en curso|en progreso|em andamento|em progresso|in corso|w toku\
    |в работе|в процессе|进行中|進行中|执行中|진행 ?중"
  unstarted_words: "not[ -](?:yet )?started|unstarted|pending|planned|planning|to[ -]?do\
    |ready to (?:plan|execute|discuss)\
    |non commencée?|pas commencée?|à faire|en attente|nicht begonnen|nicht gestartet|offen|ausstehend|geplant\
    |pendiente|no iniciad[oa]|sin empezar|pendente|não iniciad[oa]|non iniziat[oa]|da fare|не начат[ао]?|ожидает\
    |未开始|未開始|未完成|待开始|待处理|待办|未着手|대기"
  set_aside_words: "deferred|postponed|cancell?ed|dropped|skipped|superseded|descoped|out of scope\
    |reportée?|annulée?|verschoben|zurückgestellt|gestrichen|aplazad[oa]|cancelad[oa]|adiad[oa]|отложен[ао]?\
    |已?推迟|已?取消|延期"
  waiting_words: '(?&unstarted_words)|(?&set_aside_words)'
  # A status, by its kind.
  row_status: '(?i)^(?:(?<done>(?&done_words))|(?<busy>(?&busy_words))|(?<waiting>(?&waiting_words)))(?&word_end)'
  set_aside_status: '^(?&set_aside_words)(?&word_end)'
  # A cell that says "done" with a symbol alone.
  done_symbol_cell: '\|\s*[✅✓✔☑]\x{FE0F}?\s*\|'

  # Part of the title of a column that counts plans.
  plans_label: 'plan|^progress$|pläne|piani|план|计划|計画|プラン|계획'

  # What a title has besides its words: a note in brackets, and words that any title may have.
  title_filler: '\([^)]*\)|\b(?:and|the|for|with|of|to|in|a|an|und|et|de)\b'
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

  title_stems:
    description: The first letters of each word in a title.
    args: [title]
    let:
      words: title.lower().replaceAll(patterns.title_filler, ' ').findAll(patterns.title_token)
    value: words.map(word, word.take(params.compared_letters)).distinct()

  are_alike:
    description: Whether two titles may name one thing, since most words of the shorter are in the longer.
    args: [title, other]
    let:
      stems: title_stems(title)
      other_stems: title_stems(other)
      fewest: '[size(stems), size(other_stems)].min()'
      shared: size(stems.intersect(other_stems))
    value: title == other || fewest == 0 || shared > fewest - shared
