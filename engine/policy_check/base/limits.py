"""Every limit on size, work and time. Reaching one is a clear refusal, never a pass."""

MEBIBYTE = 1024 * 1024

MAX_FILE_BYTES = 64 * MEBIBYTE
"""Of a file that is read whole. Logs are streamed, and may be larger."""

MAX_TEXT_LINES = 1_000_000
"""Of a file that is read as text."""

MAX_MARKDOWN_LINES = 100_000
"""Of a file that is read as Markdown, where each line may become several parts."""

MAX_MARKDOWN_LENGTH = 8_000_000
"""Characters of a file that is read as Markdown."""

MAX_FOLDER_DEPTH = 200
"""Parts in one path."""

MAX_LINK_HOPS = 40
"""Links that lead to links. More count as a loop."""

MAX_NESTING = 100
"""Lists and maps inside one another, in JSON and YAML."""

MAX_JSON_VALUES = 5_000_000
"""Keys and values in a JSON file."""

MAX_MENDED_JSON_LENGTH = 10_000
"""Characters of a text that `mendJson` takes. Its time can grow with their square."""

MAX_YAML_VALUES = 500_000
"""Keys and values in a YAML file."""

MAX_YAML_ALIAS_GROWTH = 1_000_000
"""Characters that a YAML file would gain if its aliases were written out."""

GIT_SECONDS = 10
"""For one git command."""

FETCH_SECONDS = 300
"""For fetching a policy's repository."""

MAX_LINE_BYTES = 256 * MEBIBYTE
"""Of one record of a stream."""

MAX_STREAM_BYTES = 16 * 1024 * MEBIBYTE
"""Of one stream, decompressed."""

MAX_STREAM_EXPANSION = 100
"""How many times its own size a compressed stream may unpack to, once it is past MAX_EXPANDED_BYTES."""

MAX_EXPANDED_BYTES = 1024 * MEBIBYTE
"""Of a stream that expands more than that."""

MAX_RECORD_NESTING = 10_000
"""Lists and maps inside one another, in a record."""

MAX_SUBJECTS_PER_STREAM = 100
"""Listed for one rule in one stream. Further findings are counted."""

MAX_EXPRESSION_DEPTH = 100
"""Parts of an expression inside one another."""

MAX_EXPRESSION_LENGTH = 100_000
"""Characters of one expression."""

MAX_EXPRESSION_STEPS = 500_000_000
"""For one rule. A step is a few nanoseconds of work, or one byte of a value that is built."""

MAX_EXPRESSION_SECONDS = 0.8
"""Of processor time, for the same. A run that has read files gets more."""

MAX_BUDGET_GROWTH = 10
"""How many times those steps a rule may take in a run that has read many files, or large ones."""

REGEX_SECONDS = 1
"""For one regular expression on one text. A long text gets more: a second for each ten million characters."""

MAX_REGEX_SIZE = 100_000
"""Parts of a regular expression, with its counted repeats written out."""

MAX_FINDINGS_PER_RULE = 100_000
"""In the target, or in one item of a scope."""

MAX_POLICY_BYTES = 8 * MEBIBYTE
"""Of one file of a policy, or an override file."""

MAX_PATTERN_LENGTH = 100_000
"""Of a named pattern, with the patterns that it uses written out."""

MAX_GENERATED_LINES = 50_000
"""Of the Python that one definition compiles to."""

MAX_REPAIR_ROUNDS = 100
"""Of check and repair, however many a policy allows."""

MAX_EXPORT_MEMBER_BYTES = 256 * MEBIBYTE
"""Of one part of an export that is imported, unpacked."""

MAX_EXPORT_BYTES = 16 * 1024 * MEBIBYTE
"""Of a whole export that is imported, unpacked."""
