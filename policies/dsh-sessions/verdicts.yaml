# What a finding means for its log. Two questions are asked of a log in an older format: does the release that wrote
# it load it, and do later releases, which convert it on opening it? A plain check makes a warning of the second, and
# `--upgrade` an error.

params:
  forecast:
    default: true
    description: Whether a plain check warns of older logs that later releases refuse. `--upgrade` always judges them.

patterns:
  refusing_code:
    description: The code of a rule whose finding is a reason not to load a log.
    regex: '^(?!F-06|S-08|S-09|U-08)[CFHPRSTU]-\d\d$'
    matches: ['C-13', 'U-02']
    rejects: ['F-06', 'M-01']

constants:
  releases: {first_with_v3: 0.1.5, first_with_v4: 0.1.7, newest: 0.2.1}
  refusal_ending: refuse this log
  # The advice that many rules share.
  advice:
    restore: Restore the log from a backup.
    repair: Run --repair.
    report: Restore the log from a backup, and report this to the maker of the plugin or tool that wrote the event.
    keep_release: >-
      Keep the release of DSH that wrote this session, and open it with that one. --upgrade judges every log as the
      newest release does.

views:
  upgrading:
    description: Whether the log is judged only as later releases convert it, and not as its own release reads it.
    value: options.upgrade && version < constants.newest_format

  forecasting:
    description: Whether the log is judged as its own release reads it, with warnings of what later ones refuse.
    value: '!options.upgrade && params.forecast && version < constants.newest_format'

  is_converted:
    description: Whether the rules of the conversion apply, in either of those ways.
    value: upgrading || forecasting

  refusal_note:
    description: The end of a warning about a log that later releases refuse.
    value: 'refused_from(version <= 2 ? constants.releases.first_with_v3 : constants.releases.first_with_v4)'

functions:
  refused_from:
    args: [release]
    text: releases {release} to {constants.releases.newest} of DSH {constants.refusal_ending}

  is_refusal:
    description: Whether a finding means that DSH refuses the log. An override may have changed its severity.
    args: [finding]
    value: finding.code.matches(patterns.refusing_code) && !finding.message.endsWith(dropped_note)

  is_forecast:
    description: Whether a finding is only about later releases.
    args: [finding]
    value: finding.message.endsWith(constants.refusal_ending)

  spoils_repair:
    description: Whether a repaired log that still has this finding is not worth writing.
    args: [finding]
    value: >-
      finding.severity == 'error' || is_refusal(finding) && !is_forecast(finding)
      || options.upgrade && finding.code == 'U-08'

  repair_advice:
    description: Advice that names the safe repairs only where one applies.
    args: [applies]
    value: 'applies ? constants.advice.repair : constants.advice.restore'

  upgrade_advice:
    description: Advice on an obstacle to the upgrade. `effect` says what its repair does, or is null if it has none.
    args: [effect, is_safe]
    cases:
      - {when: effect == null, value: constants.advice.keep_release}
      - text: "Run --upgrade --repair{is_safe ? '' : ' --unsafe-repairs'} to {effect}."
