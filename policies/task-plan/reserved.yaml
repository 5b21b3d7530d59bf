# The names and codes of version 1.0. A child policy that defines one of them replaces it, or is told that it is taken.
# Any name that was added later gives way to a child's, so this list never grows.
reserved: [
  # Rules
  TP01, plan-unreadable, TP02, empty-plan, TP03, invalid-field, TP04, duplicate-id, TP05, missing-goal, TP06,
  missing-files, TP07, missing-criteria, TP08, missing-field, TP09, invalid-complexity, TP10, unknown-failure-strategy,
  TP11, not-atomic, TP12, file-conflict, TP13, unknown-dependency, TP14, dependency-cycle, TP15, too-parallel, TP16,
  side-effect, TP17, isolated-side-effect, TP18, vague-criterion, TP19, path-outside-project, TP20, path-structure,
  TP21, id-naming, TP22, generic-agent, TP23, stale-metadata, TP24, style-drift, TP25, input-missing, TP26,
  align-unconfirmed, TP27, lessons-unreadable, TP28, relevant-lesson,
  # Sources, views and functions
  align, align_file, any_word, arrows_to, available_plans, content_of, context, context_file, conventional, conventions,
  counted, custom_agents, cycle_of, cycles, declared_folders, dependants_of, dependency_graph, dependency_order,
  diagram_arrows, diagram_conflicts, diagram_gaps, diagram_nodes, distinct_files, elements, errors_among, escaped,
  faulty_ids, file_limit, filling_for, first_free, fresh_ids, gaps, has_begun, has_id, has_right_type, has_subtask_list,
  is_absent, is_blank, is_free, is_isolated, is_malformed, is_related, is_repairable, is_text, is_there, isolation_of,
  known_conventions, lesson_list, lessons_file, listed_paths, mergeable_groups, merged, merges_described, name_of,
  new_part_ids, node_of, normal_path, obstacle_to_repair, part_count, parts_of, place_of, plan, plan_after,
  plan_after_merging, plan_files, plan_node, plan_with, prefix, rank_of, reasons_to_read, redirected, related_paths,
  relevant_lessons, repeated_ids, reserved_ids, shared_files, side_effect_word, side_effects_of, split_described, style,
  subtask_by_id, subtasks, task_folders, task_goal, task_id, task_id_of, task_type, texts_in, united_strategies,
  unknown_dependencies, unordered_against, verifiable_verb, waits_for, why_unreadable, with_barrier, with_next,
  wording_of,
  # Parameters, patterns and constants
  ascii_only, camel_case, cannot_be_empty, complexities, context_missing, convention_name, diagram_styles,
  empty_subtask, failure_strategies, faults_for_the_author, generic_agent, harmless_phrases, kebab_case, lesser_fields,
  max_criteria, max_files, max_files_when_high, max_parallel, max_rounds, mermaid_direction, mermaid_markup,
  outside_project, pascal_case, quantity, retrying_strategies, side_effect_keywords, snake_case, task_types, templates,
  unit, verifiable_verbs, wanted_types, word_break,
  # Flags, repairs, routes and fixtures
  copyStyle, default, fillFields, graph, isolateSideEffects, lessons, limitParallelism, mergeCycles, mergeOwners,
  planned_fix, recount, renameSubtasks, splitSubtasks, task, template,
]
