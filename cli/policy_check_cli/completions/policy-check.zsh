# In ~/.zshrc, after compinit:  eval "$(policy-check completion zsh)"
_policy_check() {
    local line files
    local -a described unfinished
    for line in ${(f)"$(policy-check completion --line "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"}; do
        case $line in
            /files) files=1 ;;
            *=) unfinished+=("$line") ;;
            *) described+=("${${line//:/\\:}/$'\t'/:}") ;;
        esac
    done
    _describe policy-check described
    compadd -S '' -a unfinished
    if [[ -n $files ]]; then
        compset -P '*='
        _files
    fi
}
compdef _policy_check policy-check
