# Spells ids in the first convention that the style mentions.

patterns:
  word_break:
    description: Where the words of an id part.
    regex: '[^A-Za-z0-9]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])'
    matches: [read_form, readForm, HTTPForm]
    rejects: [form, HTTP, form2]

functions:
  conventional:
    description: The id, spelt in that convention.
    args: [id]
    let:
      convention: conventions[0].name
      words: texts_in(id.splitOn(patterns.word_break)).map(word, word.lower())
      capitalised: words.map(word, word.take(1).upper() + word.drop(1))
    cases:
      - {when: convention == 'snake_case', value: words.join('_')}
      - {when: convention == 'kebab-case', value: words.join('-')}
      - {when: convention == 'camelCase', value: (words.take(1) + capitalised.drop(1)).join()}
      - {when: convention == 'PascalCase', value: capitalised.join()}

repairs:
  renameSubtasks:
    description: Rename each id to the style's first convention, wherever it is used.
    safety: safe
    independent: true
    as: subtask
    when:
      - is_repairable
      - conventional(subtask.id).matches(conventions[0].pattern)
    together: misnamed
    let:
      old_ids: misnamed.map(subtask, subtask.id)
      new_ids: old_ids.zip(fresh_ids(old_ids.map(id, conventional(id)))).toMap()
      changes: "subtask_by_id.transformMap(id, subtask, redirected(subtask, new_ids).merge({?'id': new_ids[?id]}))"
    steps:
      - {set: '{plan.path}', keys: [], value: plan_after(changes)}
    detail: renamed {new_ids.transformList(old, new, old + ' to ' + new)}
