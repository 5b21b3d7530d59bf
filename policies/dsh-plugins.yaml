format: 1
name: dsh-plugins
version: 1.1.0
description: >-
  Reads the JavaScript or TypeScript of a DeepSeek Harness (DSH) plugin as text, and warns of tools that would write
  session logs that DSH cannot load again.

include: [dsh-plugins/reserved.yaml]

params:
  skipped_folders:
    default: [node_modules, .git]
    items: string
    description: Folders that hold other people's code. To check an installed plugin, name its own folder.

patterns:
  defines_tools:
    description: A sign that a script defines tools. A script without one is not searched.
    regex: 'defineTool|tools\.register|\boutput\s*:'
    matches: ['defineTool({})', 'ctx.tools.register(tool)']
    rejects: ['class View {}']

  comment:
    description: A comment. This and the next patterns know just enough JavaScript to step over what does not matter.
    regex: '//.*|/\*(?s:.*?)\*/'
    whole: true
    matches: ['// note', '/* note */']
    rejects: ['a / b']
  string:
    description: A string or a template.
    regex: '"(?:[^"\\\n]|\\.)*+"|''(?:[^''\\\n]|\\.)*+''|`(?:[^`\\]|\\(?s:.))*+`'
    whole: true
    matches: ['"a \" b"', '`a ${b}`']
    rejects: ['"a" + "b"']
  no_bracket: '(?&comment)|(?&string)|[^()\[\]{}]'
  # Patterns cannot recurse, so `brackets` is built up level by level, and nests at most six deep.
  one_deep: '[(\[{](?&no_bracket)*+[)\]}]'
  two_deep: '[(\[{](?:(?&no_bracket)|(?&one_deep))*+[)\]}]'
  three_deep: '[(\[{](?:(?&no_bracket)|(?&two_deep))*+[)\]}]'
  four_deep: '[(\[{](?:(?&no_bracket)|(?&three_deep))*+[)\]}]'
  five_deep: '[(\[{](?:(?&no_bracket)|(?&four_deep))*+[)\]}]'
  brackets:
    description: A pair of brackets with all that is in it, at most six deep.
    regex: '[(\[{](?:(?&no_bracket)|(?&five_deep))*+[)\]}]'
    whole: true
    matches: ['(a, [b, {c: '')''}])']
    rejects: ['(a, [b)']
  # A line break next to an operator, which does not end an expression.
  line_goes_on: '(?<=[+?:|]\s*)\n|\n(?=\s*[.+?:|])'
  expression:
    description: An expression, up to a comma, a semicolon or a line break that ends it.
    regex: '(?:(?&comment)|(?&string)|(?&brackets)|(?&line_goes_on)|[^()\[\]{},;\n])++'
    whole: true
    matches: ['f(a, b) + ''c''']
    rejects: ['a, b']
  arguments:
    description: A function's arguments, and perhaps TypeScript's return type.
    regex: '\([^()]*\)(?:\s*:[^={;\n]+)?'
    whole: true
    matches: ['(args, value)', '(args): Block[]']
    rejects: ['args']

  tool_name:
    description: The `name` of a tool.
    regex: '\bname\s*:\s*["''`](?<name>[\w.:-]+)["''`]'
    matches: ['name: ''upload''']
    rejects: ['filename: ''upload''']
  function_head:
    description: What comes before the body of a function or a method.
    regex: '(?:(?&arguments)|\w+)\s*=>|(?:function\s*\w*\s*)?(?&arguments)(?=\s*\{)'
    matches: ['(a, b) =>', 'a =>', 'function (a) {']
    rejects: ['call(a);']
  render:
    description: The head of a function that is named `render`.
    regex: '\brender\b\s*(?:[:=]\s*(?:async\s*)?)?(?&function_head)'
    matches: ['render: (args) =>', 'render(args) {']
    rejects: ['renderer: (args) =>']
  # A tool's `name`, or the `body` of a render. Comments and strings match too, so that nothing in them counts.
  landmark: '(?&comment)|(?&tool_name)|(?&string)|(?&render)\s*(?<body>(?&expression))'
  inner_function:
    description: The body of a nested function, whose `return` is not the render's.
    regex: '(?:=>|\bfunction\b[^{]*)\s*(?=\{)(?&brackets)'
    matches: ['=> { return ''a'' }']
    rejects: ['=> ''a''']
  return_statement: '(?&comment)|(?&string)|\breturn\b[ \t]*(?<value>(?&expression))'

  # These match an outline: an expression with each string cut down to "" and each pair of brackets to ().
  between_choices:
    description: What parts the choices of a condition or a fallback, in an outline.
    regex: '\?(?!\.)|:|\|\|'
    matches: ['a ? "" : b', 'a || ""']
    rejects: ['a?.b']
  plain_string:
    description: An outline that is surely a string, such as a literal, a sum with one, or a call of `join`.
    regex: '(?s)^\s*(?:""|String\(\)|JSON\.stringify\(\)|.*\.(?:join|toString)\(\))\s*(?:\+.*)?$|\+\s*""'
    matches: ['""', 'a + ""', 'a.join()']
    rejects: ['describe()']

sources:
  scripts:
    description: Every JavaScript or TypeScript file below the target.
    text: ['**/*.js', '**/*.mjs', '**/*.cjs', '**/*.ts', '**/*.mts']

functions:
  results_of:
    description: The expressions that the body of a function can return.
    args: [body]
    let:
      statements: body.replaceAll(patterns.inner_function, '').captureAll(patterns.return_statement)
    value: "body.startsWith('{') ? statements.map(each, each.value != null, each.value) : [body]"

  is_plain_string:
    description: Whether an expression, or one of its choices, is a string whatever its variables hold.
    args: [expression]
    let:
      outline: >-
        expression.replaceAll(patterns.string, '""').replaceAll(patterns.comment, '')
          .replaceAll(patterns.brackets, '()')
    value: outline.splitOn(patterns.between_choices).exists(choice, choice.matches(patterns.plain_string))

  renders_in:
    description: Each `render` of a script, with the tool name that comes last before it.
    args: [script]
    let:
      landmarks: script.text.captureAll(patterns.landmark)
      named: landmarks.findLast(other, other.name != null && other.start < found.start)
    for: landmarks
    as: found
    when: found.body != null
    value:
      path: script.path
      line: size(script.text.take(found.start).split('\n'))
      tool: 'named != null ? named.name : null'
      body: found.body

views:
  own_scripts:
    description: The scripts outside the skipped folders.
    value: scripts.filter(script, script.path.split('/').intersect(params.skipped_folders) == [])

  plugin_scripts:
    description: Those of them that define tools.
    value: own_scripts.filter(script, script.readable && script.text.matches(patterns.defines_tools))

modes:
  default:
    text: 'Scripts read: {size(own_scripts)}. With tools: {size(plugin_scripts)}.'

rules:
  - code: PL-01
    name: render-returns-string
    severity: warning
    description: >-
      A tool's `render` must return a list of content blocks. DSH writes a bare string into the session's log
      without complaint, and refuses the whole session the next time that it is opened.
    for: plugin_scripts.flatMap(script, renders_in(script))
    as: render
    when: results_of(render.body).exists(result, is_plain_string(result))
    subject: "{render.tool != null ? render.tool : 'render'}"
    message: "the `render` of {render.tool != null ? render.tool : 'a tool'} returns a string, not a list of blocks"
    fix: "Return [{{type: 'text', text: …}}]. `policy-check --policy dsh-sessions --repair` mends the logs."
    details: {tool: render.tool}
    examples:
      flags:
        - subjects: [upload]
          files:
            index.js: |
              defineTool({name: 'upload', output: {render: (args, value) => `Sent ${value.size} bytes`}})
        - files:
            index.js: |
              const output = {render(args, rows) { return rows.map(row => row.name).join('\n') }}
              ctx.tools.register({name: 'list', output})
      passes:
        - files:
            index.js: |
              defineTool({name: 'upload', output: {render: (args, value) => [{type: 'text', text: 'Sent'}]}})
        - about: What a call returns cannot be told from the text.
          files:
            index.js: |
              defineTool({name: 'upload', output: {render: (args, value) => describe(value)}})

  - code: PL-02
    name: no-scripts
    severity: warning
    description: There is no script to read, so nothing was checked. The folder is probably not a plugin's.
    when: size(own_scripts) == 0
    subject: plugin
    message: there is no JavaScript or TypeScript in {target.path}, outside {params.skipped_folders}
    fix: Name the plugin's own folder.
    examples:
      flags:
        - files: {README.md: A plugin.}
        - files: {node_modules/other/index.js: &tool "defineTool({name: 'upload'})"}
      passes:
        - files: {index.js: *tool}

  - code: PL-03
    name: unreadable-script
    severity: warning
    description: A script cannot be opened, or is not text, so a tool in it may have been overlooked.
    select: own_scripts[?error]
    as: script
    subject: '{script.name}'
    message: '{script.name} cannot be read: {script.error}'
    fix: Check that you may read the file, and save it as UTF-8.
    examples:
      flags:
        - files: {index.js: {base64: Y2Fm6Qo=}}
      passes:
        - files: {index.js: *tool}
