format: 1
name: recipes
version: 1.1.0
params:
  max_steps: {default: 2, description: How many steps a recipe may have.}
sources:
  recipes: {markdown: recipes/*.md}
  settings: {json: book.json}
  index: {text: INDEX.md}
rules:
  - code: R1
    name: long-recipe
    severity: warning
    for: recipes
    when: size(item.checkboxes) > params.max_steps
    subject: '{item.name}'
    items: item.checkboxes.map(step, step.text)
    message: '{item.name} has {size(item.checkboxes)} steps'
  - code: R2
    name: no-units
    severity: error
    unless: has(settings.value.units)
    message: book.json does not say which units to use
    repair: setUnits
  - code: R3
    name: no-index
    severity: info
    unless: index.exists
    message: there is no index
    repair: startIndex
repairs:
  setUnits:
    description: Choose metric units.
    safety: safe
    steps: [{set: book.json, keys: "['units']", value: "'metric'"}]
  startIndex:
    description: Start an index.
    safety: safe
    steps: [{create: INDEX.md, text: "# Index\n"}]
