# Where the directory of a shipped phase belongs, and how it gets there.

patterns:
  archive_folder:
    description: The folder that holds the phase directories of one milestone.
    regex: '^(?<milestone>.+)-phases$'
  document_name:
    description: A file that may have paths to other files.
    regex: '\.(?:md|json|ya?ml|txt)$'
  phase_heading_line:
    description: A line that is a phase's heading.
    regex: '(?m)^#++ (?&phase_word).*'
  path_to_phase:
    description: A path that leads to a directory in phases/, and that would break if the directory moved.
    regex: '(?:(?<![\w-])phases|\.\.)[/\\]+(?<name>[\p{L}\p{N}_.-]*[\p{L}\p{N}_-])'
    matches: ['@.planning/phases/02-loans/02-01-SUMMARY.md', '../02-loans/02-CONTEXT.md']
    rejects: ['milestones/v1.0-phases/02-loans']

sources:
  planning_texts:
    description: Every file of the project's planning, to find who mentions a path.
    text: .planning/**
  copied_files:
    description: The files of each directory that is both in phases/ and in an archive, on both sides.
    for: directories.filter(each, each.name in archived_by_name).flatMap(each, [each] + archived_by_name[each.name])
    as: folder
    text: '{folder.path}/**'

views:
  archived_by_name:
    description: The archived directories, grouped by name.
    value: archived_entries.groupBy(folder, folder.name)

  snapshots_by_name:
    description: The snapshots, under the names of their files.
    value: snapshots.indexBy(file, file.name)

  mentioned_directories:
    description: The names of the phase directories to which a file outside them has a path, as a set.
    let:
      names:
        for: planning_texts
        as: file
        when: [file.name.matches(patterns.document_name), file.readable]
        value: >-
          file.text.captureAll(patterns.path_to_phase).map(found, found.name).distinct().except(file.path.split('/'))
    value: names.flatten().toSet()

  left_behind:
    description: >-
      The directories that have a copy in an archive, or whose number is in the range of a milestone that has one. A
      milestone without an archive may have been left in place on purpose.
    let:
      versions: archived_entries.map(folder, folder.parent).distinct().map(path, version_in(path.basename()))
      spans: shipped_ranges.filter(span, version_in(span.milestone) in versions)
      number: first_number(directory.key)
    for: 'size(archived_entries) == 0 ? [] : numbered_directories'
    as: directory
    when: directory.name in archived_by_name || spans.exists(span, span.first <= number && number <= span.last)

  filings:
    description: For the name of each directory that is out of place and belongs in an archive, what `filing_of` gives.
    let:
      namesakes: numbered_directories.filter(each, size(directories_by_key[each.key]) > 1)
      out_of_place: (unaccounted_directories + namesakes + left_behind).indexBy(each, each.name)
    value: out_of_place.transformMap(name, directory, filing_of(directory))

functions:
  archive_of:
    description: The path of a milestone's archive. Its version is spelt as the archive or the snapshot spells it.
    args: [milestone]
    let:
      version: version_in(milestone)
      in_use: workstream_folders[1].folders.map(name, name.capture(patterns.archive_folder).?milestone.orValue(''))
      spellings: in_use + versioned(snapshots).map(each, each.written)
      spelt: spellings.find(each, version != null && version_in(each) == version)
    text: '{workstream.path}/milestones/{spelt == null ? milestone : spelt}-phases'

  filing_of:
    description: >-
      For the directory of a shipped phase: its `milestone`, the path that it should move `to`, whether that `is_taken`,
      and whether the tree `is_sure` of it. Null if the directory is in use, or nothing names its milestone.
    args: [directory]
    let:
      key: directory.key
      unshipped: declarations_of(key).filter(each, each.mark != 'shipped')
      is_in_use: >-
        unshipped.exists(each, has_title(directory, each.text) && (each.mark == 'open' || !is_ticked(key)))
        || (current_phase != null && current_phase.key == key && size(directories_by_key[key]) == 1)
      copy: archived_by_name[?directory.name].orValue([]).last().orValue(null)
      recorded: records_of(key).filter(each, each.is_own)
      by_title: recorded.filter(each, has_title(directory, each.text)).map(each, each.milestone).distinct()
      # A number may have been used again, so a range counts only if no record gives that number to other work.
      by_range: >-
        milestones_covering(key).filter(milestone,
          by_title.exists(each, version_in(each) == version_in(milestone))
          || (size(unshipped) == 0 && !recorded.exists(each, version_in(each.milestone) == version_in(milestone))))
      candidates: 'size(by_range) > 0 ? by_range : by_title'
      to: archive_of(candidates[0]).joinPath(directory.name)
    when: copy != null || !is_marked(key, 'open') || size(directories_by_key[key]) > 1
    unless: is_in_use
    cases:
      - when: copy != null
        value:
          milestone: copy.parent.basename().capture(patterns.archive_folder).?milestone.orValue('')
          to: copy.path
          is_taken: true
          is_sure: true
      - when: [size(candidates) == 1 || size(by_title) > 0]
        value:
          milestone: candidates[0]
          to: to
          is_taken: false
          is_sure: size(candidates) == 1 && size(by_title) > 0 && !is_unticked(key)

  filing_for:
    description: The filing of a directory, or null.
    args: [directory]
    value: filings[?directory.name].orValue(null)

  files_under:
    description: The `copied_files` in a folder, by their path from it.
    args: [path]
    value: copied_files.filter(file, file.path.startsWith(path + '/')).indexBy(file, file.path.drop(size(path)))

  is_copied_to:
    description: Whether each file of a directory is also in another, with the same size and text.
    args: [directory, path]
    let:
      copies: files_under(path)
    value: >-
      files_under(directory.path).all(name, file,
        name in copies && file.readable && copies[name].readable && !copies[name].is_link
        && file.size == copies[name].size && file.text == copies[name].text)

  can_be_filed:
    description: Whether a directory can be moved to its archive, or dropped since the archive has all of it.
    args: [directory]
    let:
      filing: filing_for(directory)
    value: filing != null && (!filing.is_taken || is_copied_to(directory, filing.to))

  is_safe_to_file:
    description: >-
      Whether that takes no guess and breaks no path. A plan that is still open may yet be carried out.
    args: [directory]
    let:
      filing: filing_for(directory)
      is_plain_copy: files_under(directory.path).values().all(file, file.error == null)
      is_done: '!open_plans.exists(plan, plan.directory.name == directory.name)'
    value: >-
      filing.is_sure && (filing.is_taken ? is_plain_copy : is_done) && !(directory.name in mentioned_directories)

rules:
  - code: X050
    name: shipped-phase-not-archived
    severity: info
    description: A milestone was archived, but one of its directories is still in phases/, as if it were present work.
    for: left_behind
    as: directory
    let:
      filing: filing_for(directory)
    when:
      - size(directories_by_key[directory.key]) == 1
      - filing != null
      - is_accounted_for(directory)
    subject: '{directory.name}'
    message: >-
      {directory.name} {filing.is_sure ? '' : 'seems to have '}shipped with {filing.milestone}, but is still in
      phases/{filing.is_taken ? ' as well as in the archive' : ''}{in_workstream}
    fix: Move it to its milestone's archive with /gsd-cleanup, or delete it if the archive has all of it.
    background: true
    repair: [archivePhase, archivePhaseAnyway]
    examples:
      flags:
        - given: shipped_catalogue
          files: {.planning/milestones/v1.0-phases/02-loans/: ''}
          repaired:
            .planning/phases/01-catalogue/01-01-SUMMARY.md: null
            .planning/milestones/v1.0-phases/01-catalogue/01-01-SUMMARY.md: Done.
        - about: The archive has the same files.
          given: shipped_catalogue
          files: {.planning/milestones/v1.0-phases/01-catalogue/01-01-SUMMARY.md: Done.}
          repaired:
            .planning/phases/01-catalogue/01-01-SUMMARY.md: null
            .planning/milestones/v1.0-phases/01-catalogue/01-01-SUMMARY.md: Done.
      passes:
        - {about: The owner chose to archive none of them., given: shipped_catalogue}
        - about: The open milestone counts from 1 again.
          files:
            .planning/milestones/v1.0-phases/01-catalogue/: ''
            .planning/ROADMAP.md: "- ✅ v1.0 Shelves - Phases 1-3\n- [x] Phase 1: Kiosk"
            .planning/phases/01-kiosk/01-01-PLAN.md: ''
        - about: STATE.md still points at it.
          given: shipped_catalogue
          files: {.planning/STATE.md: 'Phase: 1', .planning/milestones/v1.0-phases/02-loans/: ''}

  - code: X051
    name: misfiled-archive
    severity: warning
    description: >-
      An archive holds phases of another milestone than the one in its name. Completing that milestone will mix the two.
      If it has shipped and its own phases are there too, GSD only swept up older ones, and this is information.
    for: archived_entries.groupBy(folder, folder.parent).entries()
    as: archive
    let:
      name: archive.key.basename()
      version: version_in(name)
      is_unshipped: >-
        !(version in shipped_versions) && !shipped_ranges.exists(each, version_in(each.milestone) == version)
        && (version == current_milestone && !status_is_finished || version in open_versions)
      strays: archive.value.filter(folder, is_stray(folder, version, is_unshipped))
      homes: strays.map(folder, home_of(folder, version)).filter(each, each != null).distinct()
      was_swept: '!is_unshipped && size(strays) < size(archive.value)'
      # Older phases sort first, so the first directory tells whether the archive is worth a closer look.
      snapshot: snapshots_by_name[?name.replaceAll(patterns.archive_folder, '${milestone}-ROADMAP.md')].orValue(null)
      headings: contents(snapshot).text.findAll(patterns.phase_heading_line)
      starts_right: snapshot != null && has_title(archive.value[0], show(headings))
    when: [version != null, '!starts_right', size(strays) > 0]
    subject: '{name}'
    message: >-
      milestones/{name} holds phases of {size(homes) > 0 ? show(homes) : 'a milestone other than the one in its name'}:
      {strays.map(folder, folder.name)}{in_workstream}
    fix: Move them to the archive of the milestone that they shipped with.
    at: archive.key
    items: strays.map(folder, folder.name)
    repair: refileArchive
    checks:
      - unless: was_swept
      - {when: was_swept, severity: info, background: true}
    examples:
      flags:
        - about: The snapshot of v1.0 has the phase, and v1.1 has not even shipped.
          files:
            .planning/ROADMAP.md: "## 🚧 v1.1 Lending\n### Phase 1: Loans"
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 1: Catalogue'
            .planning/milestones/v1.1-phases/01-catalogue/01-01-PLAN.md: Shelves.
          subjects: [v1.1-phases]
          repaired: {.planning/milestones/v1.0-phases/01-catalogue/01-01-PLAN.md: Shelves.}
        - about: Both have shipped.
          files:
            .planning/milestones/v1-ROADMAP.md: '### Phase 1: Catalogue'
            .planning/milestones/v2-ROADMAP.md: '### Phase 2: Loans'
            .planning/milestones/v2-phases/01-catalogue/: ''
            .planning/milestones/v2-phases/02-loans/: ''
        - about: Nothing says where the phase belongs, but it is not among those of the open milestone.
          files:
            .planning/STATE.md: "Milestone: v2\nStatus: Executing"
            .planning/ROADMAP.md: '### Phase 5: Holds'
            .planning/milestones/v2-phases/01-catalogue/: ''
      passes:
        - about: A finished phase of the open milestone was archived early.
          files:
            .planning/ROADMAP.md: "## 🚧 v1.1 Lending\n- [x] Phase 1: Loans"
            .planning/milestones/v1.0-ROADMAP.md: '### Phase 1: Catalogue'
            .planning/milestones/v1.1-phases/01-loans/: ''
            .planning/milestones/v1.0-phases/01-catalogue/: ''

repairs:
  archivePhase:
    description: Move a shipped phase's directory to its milestone's archive, or drop it if the archive has all of it.
    safety: safe
    independent: true
    as: directory
    let:
      filing: filing_for(directory)
    when: [can_be_filed(directory), is_safe_to_file(directory)]
    detail: "{directory.name} {filing.is_taken ? 'was already in' : 'is now in'} {filing.to.dirname()}"
    steps: &filing_steps
      - {discard: '{directory.path}', when: filing.is_taken}
      - {move: '{directory.path}', to: '{filing.to}', unless: filing.is_taken}

  archivePhaseAnyway:
    description: Archive a shipped phase's directory, though its milestone is inferred or other files have paths to it.
    safety: unsafe
    independent: true
    as: directory
    let:
      filing: filing_for(directory)
    when: [can_be_filed(directory), '!is_safe_to_file(directory)']
    detail: "{directory.name} {filing.is_taken ? 'was already in' : 'is now in'} {filing.to.dirname()}"
    steps: *filing_steps

  archiveByDate:
    description: >-
      Move a finished directory that is older than all present work, and whose milestone nothing names, to an archive
      that has today's date. GSD's own `phases clear` does the same.
    safety: unsafe
    independent: true
    as: directory
    let:
      archive: {text: "{workstream.path}/milestones/archived-{host.today.replace('-', '')}-phases"}
    when:
      - size(shipped_versions) > 0 && filing_for(directory) == null && !(directory.name in archived_by_name)
      - size(live_keys) > 0 && live_keys.all(key, comes_after(key, directory.key))
      - work_in(directory).is_executed
    detail: '{directory.name} is now in {archive}'
    steps:
      - {move: '{directory.path}', to: '{archive}/{directory.name}'}

  refileArchive:
    description: Move archived directories to the archive of the milestone whose snapshot has their titles.
    safety: unsafe
    as: archive
    let:
      version: version_in(archive.key.basename())
      moves:
        for: archive.value
        as: folder
        let:
          home: home_of(folder, version)
        when:
          - is_stray(folder, version, false)
          - size(archived_by_name[folder.name]) == 1
        value: {from: folder.path, to: archive_of(home).joinPath(folder.name)}
    when: size(moves) > 0
    steps:
      - {move: '{each.from}', to: '{each.to}', for: moves, as: each}

fixtures:
  shipped_catalogue:
    files:
      .planning/ROADMAP.md: '- ✅ v1.0 Shelves - Phases 1-2'
      .planning/milestones/v1.0-ROADMAP.md: '### Phase 1: Catalogue'
      .planning/phases/01-catalogue/01-01-SUMMARY.md: Done.
