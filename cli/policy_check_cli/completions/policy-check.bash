# In ~/.bashrc:  eval "$(policy-check completion bash)"
_policy_check() {
    local candidate _description
    COMPREPLY=()
    while IFS=$'\t' read -r candidate _description; do
        [[ $candidate != *= ]] || compopt -o nospace
        if [[ $candidate == /files ]]; then
            compopt -o filenames
            while IFS= read -r candidate; do COMPREPLY+=("$candidate"); done < <(compgen -f -- "$2")
        else
            # Bash takes `=` for the end of a word, and replaces only what follows it.
            COMPREPLY+=("${candidate#--*=}")
        fi
    done < <(policy-check completion --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
}
complete -F _policy_check policy-check
