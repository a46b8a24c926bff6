#autoload
# Hands `git crit <TAB>` to _git-crit under git's own wrapper for zsh, which Homebrew installs as _git.
# That calls this as ksh, with CURRENT counted from `crit`, and words and cword from `git`.
emulate -L zsh
setopt $_comp_options
shift $((cword + 1 - CURRENT)) words
words[CURRENT]=$cur
_git-crit
_ret=0
