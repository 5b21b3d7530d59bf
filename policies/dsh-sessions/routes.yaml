# The two requests of dsh-session-doctor's panel, for the programs that call them. `policy-check serve` answers them.

functions:
  as_the_doctor_lists:
    args: [found]
    for: found
    as: finding
    when: finding.severity == 'error'
    value:
      line: finding.line
      seq: finding.details.?seq.orValue(null)
      type: finding.details.?type.orValue(null)
      tool: finding.details.?tool.orValue(null)
      reason: finding.message
      repairable: finding.repairable
      code: finding.code
      occurrences: finding.details.?occurrences.orValue(1)

routes:
  doctor_report:
    description: Every log, with the faults for which DSH refuses it.
    path: /session-doctor/report
    reply:
      ok: true
      root: target.path
      summary:
        let:
          refused: findings.map(finding, finding.severity == 'error', finding.scope).distinct()
          corrupt: size(checked_files.filter(file, file.path in refused))
        value: {scanned: size(checked_files), clean: size(checked_files) - corrupt, corrupt: corrupt}
      sessions:
        let:
          faults: as_the_doctor_lists(findings)
        value:
          file: target.path + '/' + log.path
          ok: faults == []
          lines: 'log.readable ? log.lines : 0'
          error: log.error
          repairable: faults.exists(fault, fault.repairable)
          findings: faults
    failure: &doctor_failure
      value: {ok: false, error: error}
    failure_status: 200

  doctor_repair:
    description: Run the safe repairs on one log.
    method: POST
    path: /session-doctor/repair
    inputs: {file: string}
    file: inputs.file
    repairs: true
    reply:
      ok: findings.all(finding, finding.severity != 'error')
      error:
        let:
          reasons: as_the_doctor_lists(findings).map(fault, fault.reason)
        when: reasons != []
        text: "DSH still refuses it: {reasons.join('; ')}"
      file: target.path + '/' + target.file
      changed: repair.performed != []
      patchedSeqs:
        let:
          seqs: repair.mended.flatMap(finding, finding.occurrences).map(details, details.?seq.orValue(null))
        value: seqs.filter(seq, isInt(seq)).distinct().sort()
      backupPath: repair.backups[?target.file].orValue(null)
      run: repair.run
    failure: *doctor_failure
    failure_status: 200
