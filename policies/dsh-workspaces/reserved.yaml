# The names and codes of version 1.0. A child policy that defines one of them replaces it, or is told that it is taken.
# Any name that was added later gives way to a child's, so this list never grows.
reserved: [
  # Rules
  WS01, registry-missing, WS02, registry-unreadable, WS03, registry-inconsistent, WS04, workspace-missing-dir, WS05,
  workspace-missing-unused, WS06, workspace-blocked, WS07, workspace-unmounted, WS08, workspace-foreign-path, WS09,
  workspace-path-not-canonical, WS10, session-log-missing, WS11, session-unlisted, WS12, orphan-session,
  # Sources, views and functions
  absent_volume_of, archived_ids, bulleted, calls_by_tool, chosen_session, counted, creation_time, cwd_folders, cwds,
  damaged_count, data, described, digest, digest_facts, dsh_home, event, event_count, first_requests, folder_at,
  global_state, id_in_name, is_injected, is_native, is_text, labels, last_replies, last_requests, listed_ids, log_files,
  logged_sessions, native_cwds, native_folders, native_paths, needed_workspaces, newest_logs, orphans, path_key,
  pending_id, place_of, placed_sessions, plain_path, record_by_id, records, registry, registry_fault,
  registry_is_absent, registry_is_initialised, registry_is_usable, registry_notes, registry_version, reply, reply_count,
  request, request_count, section, session_by_id, shown_orphans, texts_of, tool, top_tools, turn_count, version_of,
  volume_at, volume_folders, volume_roots, whole_digest, with_home, workspaces, workspaces_at, written_global,
  # Parameters, patterns and constants
  chinese_labels, digest_labels, digest_max_chars, digest_min_chars, digest_tools, first_request_chars, global_shape,
  home_prefix, injected_openings, injected_phrases, latest_time, list_limit, log_name, long_drive_prefix,
  long_share_prefix, max_list_limit, milliseconds_per_second, recent_messages, registry_file, registry_shape,
  registry_versions, reply_chars, request_chars, sessions_root, volume_root, windows_absolute, windows_path,
  windows_root,
  # Flags, repairs, routes and fixtures
  garden, garden_on_a_stick, garden_on_windows, import, limit, list, max_chars, preview, recreateFolder, status,
]

# The registry is checked by its JSON Schema. These shapes stay for the children that read them.
constants:
  registry_shape:
    unit: {name: =workspace, version: whole, ...: any}
    tables:
      (workspaces):
        ...: {path: string, title: string, sessionIds: [string], createdAt: string, updatedAt: string, ...: any}
      ...: any
    ...: any
  global_shape:
    global:
      initialized: bool
      workspaceIds: [string]
      (archivedSessionIds): [string]
      (pendingMutation): {operation: =create|delete, workspaceId: string, ...: any}
      ...: any
    ...: any
