# How paths are compared. A home may have been written on another system, so a path's own spelling says whether it is
# a Windows path, whatever the host is.

patterns:
  home_prefix:
    description: A `~` that stands for the home folder.
    regex: '^~(?=[/\\]|$)'
    matches: ['~', '~/dsh']
    rejects: ['~ann/dsh']
  windows_path:
    description: The start of a path that Windows wrote.
    regex: '^(?:[A-Za-z]:|\\\\)'
    matches: ['C:work', '\\host\share']
    rejects: ['/work']
  windows_absolute:
    description: The start of such a path that is absolute.
    regex: '^(?:[A-Za-z]:[/\\]|\\\\)'
    matches: ['C:\work']
    rejects: ['C:work']
  # The rest see Windows paths with forward slashes.
  long_share_prefix: '^(?i)//\?/UNC/'
  long_drive_prefix: '^//\?/'
  windows_root:
    description: A drive or a share, which `..` cannot leave; else the empty string.
    regex: '^(?:[A-Za-z]:|//[^/]*(?:/+[^/]+)?(?=/|$))?'
    whole: true
    matches: ['c:', '//host/share']
    rejects: ['c:/work']
  volume_root:
    description: Where macOS, Linux and Windows usually mount a volume.
    regex: '^(?:/Volumes/[^/]+|(?:/run)?/media/[^/]+/[^/]+|/mnt/[^/]+|[A-Za-z]:/|//[^/]+/[^/]+)'
    matches: ['/Volumes/Stick/work', '/run/media/ann/stick']
    rejects: ['/home/ann']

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
