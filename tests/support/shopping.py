"""A policy with one of everything that a front end shows: repairs, modes, options and routes."""

from support.policies import write, write_policy

POLICY = """
description: Checks shopping lists.
params:
  banned: {default: [gold], items: string, description: What a list may not have.}
sources:
  lists: {text: 'lists/*.txt'}
  named_list: {text: '{target.file}'}
scopes:
  sheet: {for: 'target.file == null ? lists : [named_list]', id: '{sheet.path}'}
options:
  shop: {type: string, placeholder: NAME, description: Where to buy.}
  limit: {type: integer, default: 2, min: 1, description: How many lines to show.}
modes:
  head:
    description: Show the start of a list.
    takes: {type: string, placeholder: NAME}
    output:
      head: lists.filter(each, each.name == options.head)[0].lines.map(line, line.text).take(options.limit)
  price:
    description: Say where to ask for a price.
    needs: [shop]
    output: {ask: options.shop}
  sign:
    description: Sign every list.
    rules: also
    repairs: [sign]
rules:
  - code: S1
    name: unsigned
    severity: warning
    description: A list does not say when it was made.
    when: sheet.readable && !sheet.text.contains('signed')
    at: sheet
    message: '{sheet.name} is not signed'
    repair: sign
  - code: S2
    name: banned-item
    severity: error
    for: 'sheet.readable ? sheet.lines : []'
    when: params.banned.exists(word, item.text.contains(word))
    subject: '{item.line}'
    message: '{item.text} is banned'
    repair: throw_away
repairs:
  sign:
    description: Add the time.
    safety: safe
    steps: [{insert: '{sheet.path}', text: "signed at {host.now}\\n"}]
  throw_away:
    description: Discard the list.
    safety: unsafe
    steps: [{discard: '{sheet.path}'}]
routes:
  count:
    path: /lists/count
    inputs: {times: integer}
    reply:
      total: size(findings) * inputs.times
      codes: {when: size(findings) > 0, value: {list: sheet.name, codes: 'findings.map(each, each.code)'}}
  sign:
    method: POST
    path: /lists/sign
    inputs: {name: string}
    file: {text: 'lists/{inputs.name}'}
    repairs: true
    reply:
      mended: repair.mended.map(each, each.code)
      backups: repair.backups
    failure: {value: {sorry: error}}
    failure_status: 422
"""


def shopping_project(folder, **lists):
    """Its own override file names the policy, so no --policy is needed."""
    write(folder, {f"lists/{name}.txt": text for name, text in lists.items()})
    write(folder, {".policy-check.yaml": "format: 1\npolicies:\n  policy.yaml:\n"})
    write_policy(folder, POLICY)
    return folder
