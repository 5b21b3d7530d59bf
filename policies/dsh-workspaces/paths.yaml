# How paths are compared. A home may have been written on another system, so a path's own spelling says whether it is
# a Windows path, whatever the host is.

patterns:
  home_prefix: '^~(?=[/\\]|$)'
  windows_path: '^(?:[A-Za-z]:|\\\\)'
  windows_absolute: '^(?:[A-Za-z]:[/\\]|\\\\)'
  # The rest see Windows paths with forward slashes.
  long_share_prefix: '^(?i)//\?/UNC/'
  long_drive_prefix: '^//\?/'
  # A drive or a share, which `..` cannot leave; else the empty string.
  windows_root: '^(?:[A-Za-z]:|//[^/]*(?:/+[^/]+)?(?=/|$))?'
  # Where macOS, Linux and Windows usually mount a volume.
  volume_root: '^(?:/Volumes/[^/]+|(?:/run)?/media/[^/]+/[^/]+|/mnt/[^/]+|[A-Za-z]:/|//[^/]+/[^/]+)'

functions:
  with_home:
    description: The path with a leading `~` written out.
    args: [path]
    value: 'path.matches(patterns.home_prefix) ? host.home + path.drop(1) : path'

  is_native:
    description: Whether a path is absolute on this host. The disk is never asked about any other.
    args: [path]
    value: "host.platform == 'win32' ? path.matches(patterns.windows_absolute) : path.startsWith('/')"

  plain_path:
    description: A Windows path with forward slashes and without its `\\?\` prefix. Any other stays as it is.
    args: [path]
    let:
      slashed: path.replace('\\', '/')
      bare: slashed.replaceAll(patterns.long_share_prefix, '//').replaceAll(patterns.long_drive_prefix, '')
    value: 'path.matches(patterns.windows_path) ? bare : path'

  path_key:
    description: Equal for two spellings of one path. Links are not followed.
    args: [path]
    let:
      folded: plain_path(path).lower()
      root: folded.capture(patterns.windows_root).match
      rest: folded.drop(size(root))
    cases:
      - {unless: path.matches(patterns.windows_path), value: path.normalizePath()}
      - {when: "root.startsWith('//')", value: root + ('/' + rest).normalizePath()}
      - {value: root + rest.normalizePath()}
