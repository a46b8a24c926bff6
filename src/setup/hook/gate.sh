# Holds a push while review threads are unresolved. `git crit uninstall hook` removes these lines.
git_crit_input=$(cat)
(
    # Graphical clients often have a shorter PATH than a terminal.
    PATH=$PATH:@FOLDER@${HOME-}/.cargo/bin:${HOME-}/.local/bin:/usr/local/bin:/opt/homebrew/bin
    if command -v git-crit >/dev/null 2>&1; then
        printf '%s\n' "$git_crit_input" | git crit gate "$@"
    elif [ -n "$(git for-each-ref refs/crit refs/crit-moving)" ]; then
        echo "error: this repository has a review, and git-crit is not on the PATH to check it" >&2
        echo "hint: run \`git crit install hook\` in a terminal, or push with --no-verify" >&2
        exit 1
    fi
) || exit
# The rest of the hook gets git's input too.
if [ -n "$git_crit_input" ]; then
    exec <<GIT_CRIT_INPUT
$git_crit_input
GIT_CRIT_INPUT
fi
