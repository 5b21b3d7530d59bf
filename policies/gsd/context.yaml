# How full an agent's context window is. This check reads no files.

params:
  context_warning_ratio:
    type: number
    default: 0.60
    min: 0
    max: 1
    description: The share of the context window from which --context warns.
  context_critical_ratio:
    type: number
    default: 0.70
    min: 0
    max: 1
    description: The share of the context window from which --context fails.

options:
  tokens_used: {type: integer, min: 0, placeholder: N, description: 'With --context: the tokens used so far.'}
  context_window: {type: integer, min: 1, placeholder: M, description: 'With --context: the tokens that fit.'}

modes:
  context:
    description: Judge how full the context window is, instead of checking files.
    needs: [tokens_used, context_window]
    quiet: true
    output:
      percent: percent_of(context_ratio)
      state: context_state
      recommendation: context_advice
    text: >-
      Context: {percent_of(context_ratio)}% used ({context_state}){context_advice == null ? '' : '\n' + context_advice}

views:
  context_ratio: '[double(options.tokens_used) / double(options.context_window), 1.0].min()'

  context_state:
    cases:
      - {when: context_ratio >= params.context_critical_ratio, text: critical}
      - {when: context_ratio >= params.context_warning_ratio, text: warning}
      - {text: healthy}

  context_advice:
    cases:
      - when: context_state == 'critical'
        text: >-
          Answers get worse from {percent_of(params.context_critical_ratio)}% on.
          Run /gsd-thread now, and continue in a fresh session.
      - when: context_state == 'warning'
        text: The window is filling up. Consider /gsd-thread, to continue in a fresh session.

functions:
  percent_of:
    description: A ratio as a whole percentage. A half goes up.
    args: [ratio]
    value: round(ratio * 100.0)

rules:
  - code: CTX001
    name: context-filling-up
    severity: warning
    description: The context window is full enough that this is a good moment to hand over to a fresh session.
    modes: [context]
    when: context_state == 'warning'
    subject: context
    message: The context window is {percent_of(context_ratio)}% full
    fix: '{context_advice}'
    examples:
      flags:
        - options: {tokens_used: 600, context_window: 1000}
      passes:
        - {about: 'It shows as 60%, but the exact ratio decides.', options: {tokens_used: 599, context_window: 1000}}
        - {about: That is CTX002., options: {tokens_used: 700, context_window: 1000}}

  - code: CTX002
    name: context-nearly-full
    severity: error
    description: The context window is so full that the agent's work suffers.
    modes: [context]
    when: context_state == 'critical'
    subject: context
    message: The context window is {percent_of(context_ratio)}% full
    fix: '{context_advice}'
    examples:
      flags:
        - options: {tokens_used: 700, context_window: 1000}
        - options: {tokens_used: 1500, context_window: 1000}
      passes:
        - options: {tokens_used: 699, context_window: 1000}
