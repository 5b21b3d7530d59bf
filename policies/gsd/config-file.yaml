# config.json as a file: whether it is there, whether GSD can load it, and how it is mended if not.

patterns:
  string_or_comment:
    description: A comment in JSON; or a string, so that the slashes of an address are not taken for one.
    regex: '"(?:[^"\\\n]|\\.)*+"|(?<comment>(?://|#)[^\n]*|/\*(?s:.*?)(?:\*/|\z))'
    whole: true
    matches: ['// note', '/* note */', '"https://example.com"']
    rejects: ['/ note']
  conflict_block:
    description: A merge conflict with its two sides. The common ancestor, if it is shown, is in neither.
    regex: '(?ms)^<{7}[^\n]*\n(?<ours>.*?)(?:^\|{7}.*?)?^={7}[ \t]*\n(?<theirs>.*?)^>{7}[^\n]*'
    matches: ["<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> fines"]
    rejects: ["Title\n=======\n"]
  whole_json_ending:
    description: The end of a JSON text that was not cut off in the middle of a value or a list of them.
    regex: '(?:[}\]`]|true|false|null|:\s*"[^"\n]*"|\d\s)\s*$'
    matches: ['{"a": {"b": 1}', '{"a": "quality"']
    rejects: ['{"a": "qual', '{"a": fal', '{"a": 1,']
  garbled_text:
    description: A byte that could not be decoded, or a NUL in the middle of a text.
    regex: '\uFFFD|\x00[^\x00\s]'
  json_key:
    description: A key, in a text that may not be JSON.
    regex: '"(?<key>[\w.-]++)"\s*:'
  no_settings:
    description: A config that is empty, or has only marks that hold no value.
    regex: '^(?:[\s\x00\[\]{},"]|null)*+$'
    matches: ['', '[]', 'null', '{']
    rejects: ['["budget"]']

functions:
  mending_of:
    description: >-
      How to make a config loadable: its new `text`, and the `risk` in writing that. With no risk, every setting is
      kept as it was written.
    args: [file]
    let:
      fresh: "file.path == config_file.path ? default_config : {}"
      text: file.text.replace('\x00', '')
      sides: "['${ours}', '${theirs}'].map(side, text.replaceAll(patterns.conflict_block, side)).distinct()"
      mended: sides.map(side, mendJson(side).orValue(null)).filter(each, each != null)
      values: mended.map(each, parseJson(each.text).value())
      # Of two sides, or of two objects in a row, the first wins.
      versions: values.flatten().filter(each, isMap(each))
      kept: versions.fold(all, version, {}, overlaid(version, all))
      kept_values: leaves_of(kept).map(each, [each.name, each.value]).toMap()
      written: versions.flatMap(version, leaves_of(version))
      overruled: written.filter(each, kept_values[?each.name] != optional.of(each.value))
      garbled: leaves_of(kept).filter(each, toJson([each.name, each.value]).matches(patterns.garbled_text))
      lost: (mended.flatMap(each, each.lost) + (overruled + garbled).map(each, each.name)).distinct()
      # A bracket that was put back in the wrong place moves settings to where GSD does not look.
      strays: nested_settings(kept).filter(each, is_unknown(each) || is_misplaced(each)).map(each, each.name)
      written_keys: text.captureAll(patterns.json_key).map(found, found.key).distinct()
      is_regrouped: mended.exists(each, each.regrouped)
      new_text: "size(values) == 1 && isMap(values[0]) ? mended[0].text : toJson(kept, true) + '\\n'"
    cases:
      - when: [file.tidied != null, isMap(parseJson(file.tidied).orValue(null))]
        value: {text: file.tidied, risk: null}
      - when: text.matches(patterns.no_settings)
        value: {text: "toJson(fresh, true) + '\\n'", risk: null}
      - when: [size(versions) == 0, size(written_keys) > 0]
        value: {text: "toJson(fresh, true) + '\\n'", risk: "'loses every setting: ' + show(written_keys)"}
      - when: size(versions) == 0
        value: {text: "toJson(fresh, true) + '\\n'", risk: "'loses every setting, as none can be read'"}
      - when: size(lost) > 0
        value: {text: new_text, risk: "'loses a value of ' + show(lost)"}
      - when: size(versions) > 1 || size(sides) > 1
        value: {text: new_text, risk: "'joins several versions of the settings'"}
      - when: file.text.matches(patterns.garbled_text)
        value: {text: new_text, risk: "'drops bytes that are no text'"}
      - when: [is_regrouped, '!text.matches(patterns.whole_json_ending)']
        value:
          text: new_text
          risk: "'guesses the end of a file that is cut off at ' + leaves_of(kept).last().?name.orValue('its start')"
      - when: [is_regrouped, size(strays) > 0]
        value: {text: new_text, risk: "'guesses where a bracket belongs, which may misplace ' + show(strays)"}
      - value: {text: new_text, risk: null}

  overlaid:
    description: Settings with others laid over them, section by section.
    args: [below, above]
    value: >-
      below.merge(above).transformMap(key, value,
        isMap(value) && isMap(below[?key].orValue(null)) ? below[key].merge(value) : value)

  leaves_of:
    description: The settings at the top of a config or directly in a section, without the sections themselves.
    args: [config]
    value: nested_settings(config).filter(each, size(each.keys) == 2 || (each.section == '' && !isMap(each.value)))

  comments_in:
    description: The comments of a text that is meant as JSON.
    args: [text]
    value: text.captureAll(patterns.string_or_comment).map(found, found.comment != null, found.comment.trim())

  unloadable:
    description: A list of the file with its `fault` and, if it can be read, its `mending`. Empty without a fault.
    args: [file, fault]
    for: 'fault == null ? [] : [file]'
    value:
      path: file.path
      line: file.error_line
      fault: fault
      mending: 'file.readable ? mending_of(file) : null'
      comments: 'file.readable ? comments_in(file.text) : []'

rules:
  - code: E005
    name: invalid-config
    severity: error
    description: A config.json is not a strict JSON object in plain UTF-8, so GSD ignores every setting in it.
    as: config
    let:
      advice:
        cases:
          - {when: config.mending == null, text: Make it a file that can be read.}
          - {when: config.mending.risk == null, text: 'Correct the file. The repair keeps every setting.'}
          - {text: 'Correct the file. The repair is unsafe, since it {config.mending.risk}.'}
    subject: config.json
    message: 'GSD cannot load {planning_path(config)}: {config.fault}'
    fix: '{advice}'
    repair: [resetConfig, salvageConfig]
    checks:
      - for: unloadable(config_file, config_fault)
      - for: workstream_configs.flatMap(file, unloadable(file, loading_fault(file)))
    examples:
      flags:
        - about: A comment and a trailing comma are dropped, and the settings survive.
          files:
            .planning/config.json: |
              {
                // Cheaper while we prototype.
                "model_profile": "budget",
              }
          repaired:
            .planning/config.json: |
              {
                "model_profile": "budget"
              }
        - about: A comma is missing.
          files: {.planning/config.json: '{"commit_docs": false "model_profile": "budget"}'}
          repaired: {.planning/config.json: {commit_docs: false, model_profile: budget}}
        - files: {.planning/config.json: "\uFEFF{}"}
          repaired: {.planning/config.json: '{}'}
        - about: In a merge conflict our side wins, and what only the other side has is kept. That is unsafe.
          files:
            .planning/config.json: |
              {
              <<<<<<< HEAD
                "model_profile": "budget"
              =======
                "model_profile": "quality", "commit_docs": false
              >>>>>>> fines
              }
          repaired: {.planning/config.json: {model_profile: budget, commit_docs: false}}
        - params: {runtime_config: {mode: yolo}}
          files: {.planning/config.json: '["budget"]'}
          repaired: {.planning/config.json: {mode: yolo}}
        - about: A workstream gets no defaults, which would hide the shared settings.
          files: {.planning/workstreams/kiosk/config.json: ''}
          repaired: {.planning/workstreams/kiosk/config.json: {}}
      passes:
        - files: {.planning/config.json: '{}'}
        - {about: A missing config is W003., files: {.planning/: ''}}

  - code: W003
    name: missing-config
    severity: warning
    description: config.json is missing, so GSD runs on its defaults and nobody can see what they are.
    when: is_missing(config_file)
    subject: config.json
    message: config.json is missing
    fix: Run with --repair to write the defaults, or choose settings with /gsd-settings.
    at: config_file
    waits: true
    repair: createConfig
    examples:
      flags:
        - params: {runtime_config: {mode: yolo}}
          files: {.planning/: ''}
          repaired: {.planning/config.json: {mode: yolo}}
      passes:
        - files: {.planning/config.json: '{}'}

repairs:
  createConfig:
    description: Write the default settings.
    safety: safe
    steps:
      - create: '{config_file.path}'
        json: default_config

  resetConfig:
    description: Mend the config's syntax and keep every setting, but no comment. An empty config gets the defaults.
    safety: safe
    as: config
    when: [config.mending != null, config.mending.risk == null]
    detail: "{config.comments == [] ? '' : 'dropped the comments: ' + config.comments.join(' ')}"
    steps:
      - {write: '{config.path}', text: '{config.mending.text}', encoding: utf-8}

  salvageConfig:
    description: Make the config loadable, with as many of its settings as can be read.
    safety: unsafe
    as: config
    when: [config.mending != null, config.mending.risk != null]
    detail: it {config.mending.risk}
    steps:
      - {write: '{config.path}', text: '{config.mending.text}', encoding: utf-8}
