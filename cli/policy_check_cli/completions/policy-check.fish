# In ~/.config/fish/config.fish:  policy-check completion fish | source
function __policy_check
    for line in (policy-check completion --line (commandline --cut-at-cursor --current-process) 2>/dev/null)
        if test "$line" = /files
            set --local parts (string match --regex '^(.*=|)(.*)$' -- (commandline --cut-at-cursor --current-token))
            string replace --regex '^' "$parts[2]" -- (__fish_complete_path "$parts[3]")
        else
            printf '%s\n' $line
        end
    end
end
complete --command policy-check --no-files --arguments '(__policy_check)'
