"""Small policies and projects, written from indented text."""

import textwrap

HEADER = "format: 1\nname: sample\nversion: 1.0.0\n"

NOTES = """
params:
  max_open: {default: 1, min: 0, max: 99, description: How many unticked boxes a note may have.}
  banned: {default: [asap], items: string, description: Words that a note may not use.}
patterns:
  word: '\\w+'
sources:
  notes: {markdown: 'notes/**/*.md'}
views:
  words:
    for: notes.flatMap(note, note.prose)
    as: line
    value: {path: line.path, line: line.line, all: line.text.findAll(patterns.word)}
rules:
  - code: N1
    name: too-many-open-items
    severity: warning
    description: A note has more unticked boxes than anyone will finish.
    for: notes
    as: note
    let:
      open: note.checkboxes.filter(row, row.box == ' ')
    when: size(open) > params.max_open
    subject: '{note.name}'
    message: '{note.name} has {size(open)} open items'
    fix: Close some.
    examples:
      flags: [{files: {notes/a.md: "- [ ] a\\n- [ ] b"}, subjects: [a.md]}]
      passes: [{files: {notes/a.md: "- [ ] a"}}]
  - code: N2
    name: banned-word
    severity: error
    for: words
    let:
      used: item.all.intersect(params.banned)
    when: used != []
    subject: '{used}'
    message: '{used} is banned'
    examples:
      flags: [{files: {notes/a.md: Do it asap}}]
      passes: [{files: {notes/a.md: Do it soon}}]
"""


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).lstrip("\n").encode())
    return folder


def write_policy(folder, body, name="policy.yaml"):
    """The body starts on line 4."""
    return write(folder, {name: HEADER + textwrap.dedent(body).lstrip("\n")}) / name
