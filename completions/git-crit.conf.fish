# Hands `git crit <TAB>` to git-crit's completions, which fish 3.6.0 fails to do by itself.
complete -c git -f -n '__fish_git_using_command crit' -a '(__fish_git_complete_custom_command crit)'
