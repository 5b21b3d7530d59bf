# How keywords are found in prose, in any case. A Chinese keyword may be part of a longer run of characters. An English
# one may not touch a letter, digit or underscore: `pass` is not in `password`, but `return` is in `应return空值`.

patterns:
  ascii_only:
    description: Text that is all ASCII.
    regex: '^[\x00-\x7f]*$'
    matches: [rm -rf]
    rejects: [发布, café]

functions:
  any_word:
    description: A regular expression that finds any of the keywords.
    args: [keywords]
    let:
      alternatives:
        for: keywords
        as: keyword
        when: is_text(keyword)
        cases:
          - {when: keyword.matches(patterns.ascii_only), text: '(?<!\w){regexEscape(keyword)}(?!\w)'}
          - {value: regexEscape(keyword)}
    cases:
      - {when: 'alternatives == []', text: '(?!)'}
      - {text: "(?i:{alternatives.join('|')})"}
