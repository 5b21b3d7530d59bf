# The names and codes of version 1.0. A child policy that defines one of them replaces it, or is told that it is taken.
# Any name that was added later gives way to a child's, so this list never grows.
reserved: [
  # Rules
  PL-01, render-returns-string,
  # Sources, views and functions
  is_plain_string, plugin_scripts, renders_in, results_of, scripts,
  # Parameters, patterns and constants
  arguments, between_choices, brackets, comment, defines_tools, expression, five_deep, four_deep, function_head,
  inner_function, landmark, line_goes_on, no_bracket, one_deep, plain_string, render, return_statement, skipped_folders,
  string, three_deep, tool_name, two_deep,
]
