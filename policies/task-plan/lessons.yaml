# What earlier tasks taught. An entry of lessons.json is relevant if it shares the task's type, a module or a keyword.

params:
  task_types:
    description: The words in a goal that tell the task's type, unless align.json has a `task_type`. The first wins.
    items: list
    default:
      security-fix: [安全, 漏洞, 注入, CVE]
      migration: [迁移, 升级, migrate, migration]
      performance: [性能, performance]
      bug-fix: [修复, 报错, 失败, fix, bug]
      refactor: [重构, 优化, 整理, 简化]
      add-tests: [测试, 覆盖, test]
      new-feature: [添加, 新增, 实现, 开发, 功能]

sources:
  lessons_file:
    description: What the project's finished tasks have taught.
    json: .lazygophers/lessons.json

views:
  lesson_list:
    description: The `entries`, and the `keys` that lead to them. Null unless the file has one of its three shapes.
    let:
      content: content_of(lessons_file)
    cases:
      - {when: isList(content), value: {entries: content, keys: []}}
      - {when: has(content.task_id), value: {entries: [content], keys: []}}
      - {when: 'isList(content.?lessons.orValue(null))', value: {entries: content.lessons, keys: "['lessons']"}}

  task_goal:
    description: The goal in align.json; empty if it has none.
    let:
      written: align.?task_goal.orValue(null)
    value: "isString(written) ? written : ''"

  task_type:
    description: The type in align.json, or else the one that the goal suggests; or null.
    cases:
      - {when: 'is_text(align.?task_type.orValue(null))', value: align.task_type}
      - {value: 'params.task_types.find(type, task_goal.matches(any_word(params.task_types[type])))'}

  related_paths:
    description: The modules and files that context.json ties to the task.
    let:
      related: context.?task_related.orValue(null)
    for: texts_in(related.?modules.orValue(null)) + texts_in(related.?files.orValue(null))
    value: normal_path(item)

  relevant_lessons:
    description: The entries that bear on this task, each with the `reasons` why and its `advice`.
    for: range(size(lesson_list.?entries.orValue([])))
    as: index
    let:
      entry: lesson_list.entries[index]
      reasons: reasons_to_read(entry)
      notes: entry.?lessons.orValue(null)
    when: reasons != []
    value:
      index: index
      from: "is_text(entry.?task_id.orValue(null)) ? entry.task_id : 'an earlier task'"
      reasons: reasons
      advice: 'texts_in(isList(notes) ? notes.map(note, wording_of(note)) : notes)'
      entry: entry

functions:
  reasons_to_read:
    args: [entry]
    let:
      is_same_type: task_type != null && entry.?task_type.orValue(null) == task_type
      modules: texts_in(entry.?modules.orValue(null)).filter(module, is_related(normal_path(module)))
      keywords: texts_in(entry.?keywords.orValue(null)).filter(keyword, task_goal.matches(any_word([keyword])))
    value: >-
      (is_same_type ? ['type ' + task_type] : [])
      + modules.map(module, 'module ' + module)
      + keywords.map(keyword, 'keyword ' + keyword)

  is_related:
    args: [module]
    value: related_paths.exists(path, path.isUnder(module) || module.isUnder(path))

rules:
  - code: TP27
    name: lessons-unreadable
    severity: warning
    description: lessons.json is not a list of entries, one entry, or an object with a list under `lessons`.
    modes: [default, lessons]
    let:
      cause: "lessons_file.error != null ? lessons_file.error : 'it holds no list of entries'"
    when:
      - is_there(lessons_file)
      - lesson_list == null
    subject: '{task_id}'
    at: {path: lessons_file.path, line: lessons_file.error_line}
    message: 'task {task_id} is planned without lessons.json: {cause}'
    fix: Make it a JSON list, with one entry for each finished task.
    examples:
      flags:
        - {given: planned_fix, files: {.lazygophers/lessons.json: '[{"task_id": '}}
        - {given: planned_fix, files: {.lazygophers/lessons.json: {lessons: none}}}
      passes:
        - {given: planned_fix}
        - {given: planned_fix, files: {.lazygophers/lessons.json: {lessons: []}}}

  - code: TP28
    name: relevant-lesson
    severity: info
    description: An earlier task of the same type, in the same module or with a keyword of this goal left advice.
    modes: [default, lessons]
    for: relevant_lessons
    as: lesson
    let:
      advice: "lesson.advice == [] ? 'see its entry' : lesson.advice.join('; ')"
    subject: '{lesson.from} (entry {lesson.index + 1})'
    at: locate(lessons_file, lesson_list.keys + [lesson.index])
    message: '{task_id} can learn from {lesson.from} ({lesson.reasons}): {advice}'
    details: {reasons: lesson.reasons, entry: lesson.entry}
    examples:
      flags:
        - given: planned_fix
          files:
            .lazygophers/lessons.json:
              - {task_id: crash, task_type: bug-fix}
              - {task_id: tokens, modules: [app/auth/tokens]}
              - {task_id: cookies, keywords: [SESSION]}
          subjects: [crash (entry 1), tokens (entry 2), cookies (entry 3)]
        - about: The file is one entry.
          given: planned_fix
          files: {.lazygophers/lessons.json: {task_id: crash, modules: [app], lessons: [{description: Log it}]}}
      passes:
        - given: planned_fix
          files: {.lazygophers/lessons.json: [{task_type: refactor, modules: [app/author], keywords: [time]}, 7]}

fixtures:
  planned_fix:
    files:
      .lazygophers/tasks/login/task.json: {subtasks: [{id: form}]}
      .lazygophers/tasks/login/align.json: {task_goal: Fix the session timeout}
      .lazygophers/tasks/login/context.json: {task_related: {modules: [app/auth]}}

modes:
  lessons:
    description: List the past lessons that bear on each task, planned or not, instead of checking the plans.
