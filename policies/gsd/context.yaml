# How full an agent's context window is. A number that is not given comes from the project's newest session.

include: ['bundled:agents/sessions.yaml', who.yaml]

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
  usual_context_windows:
    default: [200000, 1000000]
    items: integer
    description: If nothing gives the window, --context takes the first of these that holds the tokens used.

options:
  tokens_used: {type: integer, min: 0, placeholder: N, description: 'With --context: the tokens used so far.'}
  context_window: {type: integer, min: 1, placeholder: M, description: 'With --context: the tokens that fit.'}

modes:
  context:
    description: Judge how full the context window is, instead of checking files.
    accepts: [tokens_used, context_window, session, session_log]
    refusal:
      let:
        wanted: "options.session != null ? 'session ' + options.session : 'session of this project'"
      cases:
        - {when: has_both_numbers, value: null}
        - when: context_session == null
          text: Found no {wanted} in {agent_log_places}. Give --tokens-used and --context-window instead.
        - when: context_tokens == null
          text: >-
            The {context_session.agent} session {context_session.id} has had no reply since it began or was compacted,
            so its context is unknown. Ask again after the next reply, or give --tokens-used.
    quiet: true
    output:
      percent: percent_of(context_ratio)
      state: context_state
      recommendation: context_advice
      session:
        when: context_session != null
        value: {agent: context_session.agent, id: context_session.id}
      tokens_used: context_tokens
      context_window: context_size.tokens
      window_source: context_size.source
    text:
      let:
        figure: {text: 'Context: {percent_of(context_ratio)}% used ({context_state})'}
        origin:
          when: context_session != null
          text: >-
            {context_tokens} of {context_size.tokens} tokens in the {context_session.agent} session
            {context_session.id}. The window's size {constants.window_origins[context_size.source]}.
      value: "[figure, origin, context_advice].filter(line, line != null).join('\\n')"

constants:
  window_origins:
    flag: was given with --context-window
    log: is from the session's log
    hook: is the one that the agent told the hook
    assumed: is assumed, since the log does not have it; give --context-window if it is wrong

views:
  has_both_numbers:
    description: Then no log is read.
    value: options.tokens_used != null && options.context_window != null

  context_session:
    description: The session that gives the missing numbers, or null.
    unless: has_both_numbers
    value: newest_agent_session

  context_tokens:
    description: The tokens in the context, or null if they are unknown.
    value: 'options.tokens_used != null ? options.tokens_used : context_session.context_used'

  context_size:
    description: The tokens that fit, and the source of that figure.
    let:
      usual: params.usual_context_windows.filter(size, size >= context_tokens)
    cases:
      - when: options.context_window != null
        value: {tokens: options.context_window, source: "'flag'"}
      - when: context_session.context_window != null
        value: {tokens: context_session.context_window, source: context_session.window_source}
      - value: {tokens: usual.first().orValue(context_tokens), source: "'assumed'"}

  context_ratio:
    description: The share of the window that is used, at most 1.
    value: '[double(context_tokens) / double(context_size.tokens), 1.0].min()'

  context_state:
    description: '`healthy`, `warning` or `critical`.'
    cases:
      - {when: context_ratio >= params.context_critical_ratio, text: critical}
      - {when: context_ratio >= params.context_warning_ratio, text: warning}
      - {text: healthy}

  context_caveat:
    description: The end of a message, which says so if the window's size is only assumed.
    cases:
      - {when: context_size.source == 'assumed', text: ', if it holds {context_size.tokens} tokens, which is assumed'}
      - {text: ''}

  context_advice:
    description: What to do about it, or null.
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
    message: The context window is {percent_of(context_ratio)}% full{context_caveat}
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
    message: The context window is {percent_of(context_ratio)}% full{context_caveat}
    fix: '{context_advice}'
    examples:
      flags:
        - options: {tokens_used: 700, context_window: 1000}
        - options: {tokens_used: 1500, context_window: 1000}
      passes:
        - options: {tokens_used: 699, context_window: 1000}
