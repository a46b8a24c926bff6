#!/usr/bin/env bash
# After `install man` and `install completions`, real man, bash, zsh and fish know git crit.
set -euo pipefail
if ! command -v man zsh fish tmux | awk 'END { exit NR != 4 }' || [ ! -e /usr/share/bash-completion/completions/git ]; then
    apt-get update -qq
    apt-get install -y -qq man-db zsh fish tmux bash-completion git
fi
# shellcheck source=.ci/scratch.sh
. .ci/scratch.sh
new_repository project
git branch topic
git crit comment a.txt:1 -m "Resolved." >/dev/null
git crit comment a.txt:1 -m "Open: with a colon." >/dev/null
git crit resolve R1 >/dev/null

git crit install man >/dev/null 2>&1
expect "EXIT STATUS" "$(git crit --help)"
expect "--question" "$(git crit comment --help)"
expect "--question" "$(man git-crit-comment)"
for page in ~/.cargo/share/man/man1/*; do
    warnings=$(man --warnings -l "$page" 2>&1 >/dev/null)
    [ -z "$warnings" ] || fail "$page: $warnings"
done
git crit uninstall man >/dev/null
[ ! -e ~/.cargo/share/man/man1/git-crit.1 ] || fail "the manual is still installed"

echo '. /usr/share/bash-completion/bash_completion; PS1="> "' >~/.bashrc
echo 'autoload -U compinit; compinit -u; PS1="> "' >~/.zshrc
mkdir -p ~/.config/fish ~/.local/share/fish/generated_completions
echo 'function fish_prompt; printf "> "; end; set fish_greeting; set fish_autosuggestion_enabled 0' >~/.config/fish/config.fish
git crit install completions >/dev/null 2>&1

sockets=$(mktemp -d)
terminal() { tmux -S "$sockets/tmux" "$@"; }
trap 'terminal kill-server 2>/dev/null || true; rm -rf "$scratch" "$sockets"' EXIT

# Waits until the shell's screen has a line that matches.
shows() {
    for _ in {1..200}; do
        if terminal capture-pane -p -t "$shell" | grep -qxE -- "$1 *"; then return; fi
        sleep 0.1
    done
    fail "$shell never showed '$1':"$'\n'"$(terminal capture-pane -p -t "$shell")"
}

# completes TYPED COMPLETED. The mark typed after the tab shows that the shell has finished.
completes() {
    terminal send-keys -t "$shell" C-u C-l
    shows '>'
    terminal send-keys -t "$shell" -l "$1"
    terminal send-keys -t "$shell" Tab %
    shows "> $2 ?%"
}

for shell in bash zsh fish; do
    terminal new-session -d -s $shell -x 120 -y 50 "$shell -i"
    shows '>'
    completes "git crit comme" "git crit comment"
    completes "git crit diff-s" "git crit diff-since-review"
    completes "git crit diff-since-review --name" "git crit diff-since-review --name-only"
    completes "git -C . crit --json comment --que" "git -C . crit --json comment --question"
    completes "git crit comment a." "git crit comment a.txt"
    completes "git crit comment -m a.t" "git crit comment -m a.t"
    completes "git crit comment -F a." "git crit comment -F a.txt"
    completes "git crit list --status ha" "git crit list --status handled"
    completes "git crit list --status=ha" "git crit list --status=handled"
    completes "git crit status --base to" "git crit status --base topic"
    completes "git crit handle " "git crit handle R2"
    completes "git crit resolve R" "git crit resolve R2"
    completes "git crit resolve R2 a." "git crit resolve R2 a.txt"
    completes "git crit reopen R1" "git crit reopen R1 "
    completes "git crit install cla" "git crit install claude"
    completes "git crit install claude --sto" "git crit install claude --stop-hook"
    completes "git crit install completions z" "git crit install completions zsh"
done

echo "man, bash, zsh and fish all know git crit"
