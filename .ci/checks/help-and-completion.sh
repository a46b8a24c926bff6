#!/usr/bin/env bash
# After `install man` and `install completions`, real man, bash, zsh and fish know git crit.
set -euo pipefail
if ! command -v man zsh fish tmux | awk 'END { exit NR != 4 }' || [ ! -e /usr/share/bash-completion/completions/git ]; then
    apt-get update -qq
    apt-get install -y -qq man-db zsh fish tmux bash-completion git
fi
# Homebrew's git installs this wrapper as _git. Debian has it only in git's source.
wrapper=$PWD/target/checks/git-wrapper
if [ ! -e "$wrapper/_git" ]; then
    mkdir -p "$wrapper/lists/partial"
    sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$wrapper/debian.sources"
    apt=(apt-get -qq -o "Dir::Etc::SourceParts=$wrapper" -o Dir::Etc::SourceList=/dev/null
        -o "Dir::State::Lists=$wrapper/lists" -o "Dir::Cache=$wrapper" -o APT::Sandbox::User=root)
    (cd "$wrapper" && "${apt[@]}" update && "${apt[@]}" source --download-only git &&
        tar -xf git_*.orig.tar.xz --wildcards --strip-components=3 '*/contrib/completion/git-completion.*' &&
        mv git-completion.zsh _git)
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

# shellcheck source=.ci/terminal.sh
. "$project/.ci/terminal.sh"

# completes TYPED COMPLETED. The mark typed after the tab shows that the shell has finished.
completes() {
    press C-u C-l
    shows '>'
    type_in "$1"
    press Tab %
    shows "> $2 ?%"
}

mkdir ~/homebrew
{ echo "fpath=($wrapper \$fpath)"; cat ~/.zshrc; } >~/homebrew/.zshrc

for shell in bash zsh homebrew fish; do
    start="$shell -i"
    [ $shell != homebrew ] || start="ZDOTDIR=~/homebrew zsh -i"
    start_session "$start"
    shows '>'
    completes "git crit comme" "git crit comment"
    completes "git crit diff-s" "git crit diff-since-review"
    completes "git crit diff-since-review --name" "git crit diff-since-review --name-only"
    completes "git --no-pager crit --json comment --que" "git --no-pager crit --json comment --question"
    # This version of the wrapper does not know -C.
    [ $shell = homebrew ] || completes "git -C . crit comment --que" "git -C . crit comment --question"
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
