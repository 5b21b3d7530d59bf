"""Every limit on size, work and time. Reaching one is a clear refusal, never a pass."""

MEBIBYTE = 1024 * 1024

MAX_FILE_BYTES = 64 * MEBIBYTE
"""Of a file that is read whole. Logs are streamed, and may be larger."""

MAX_FOLDER_DEPTH = 200
"""Parts in one path."""

MAX_NESTING = 100
"""Lists and maps inside one another, in JSON and YAML."""

MAX_YAML_ALIAS_GROWTH = 1_000_000
"""Characters that a YAML file would gain if its aliases were written out."""

GIT_SECONDS = 10
"""For one git command."""

MAX_LINE_BYTES = 256 * MEBIBYTE
"""Of one record of a stream."""

MAX_STREAM_BYTES = 16 * 1024 * MEBIBYTE
"""Of one stream, decompressed."""

MAX_RECORD_NESTING = 10_000
"""Lists and maps inside one another, in a record."""

MAX_SUBJECTS_PER_STREAM = 100
"""Listed for one rule in one stream. Further findings are counted."""
