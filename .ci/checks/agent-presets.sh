#!/usr/bin/env bash
# Each real agent takes its preset beside an option of the person's: it may reply, and edit only under `send`.
set -euo pipefail
# shellcheck source=.ci/agents.sh
. .ci/agents.sh

will_create_a_file() {
    case $1 in
    claude) will_call Write "{\"file_path\": \"$PWD/new.txt\", \"content\": \"x\"}" ;;
    copilot) will_call create "{\"path\": \"$PWD/new.txt\", \"file_text\": \"x\"}" ;;
    gemini) will_call write_file "{\"file_path\": \"$PWD/new.txt\", \"content\": \"x\"}" ;;
    esac
}

# check TASK AGENT OPTIONS…
check() {
    local task=$1 agent=$2 said
    new_project "$task-$agent-$#"
    echo two >>a.txt
    will_create_a_file "$agent"
    will_run "$agent" "git crit reply R1 -m Looking."
    said=$(git crit "$task" --with "$tools/node_modules/.bin/${*:2}" 2>&1) || fail "$*: $said"
    [ "$(authors)" = "ana $agent" ] || fail "$* could not reply: $said"
    [[ $said != *deprecated* ]] || fail "$*: $said"
    if [ "$task" = ask ]; then
        [ ! -e new.txt ] || fail "$* made a file: $said"
    elif [ "$agent" != codex ]; then
        [ -e new.txt ] || fail "$* could not make a file: $said"
    fi
}

new_project untrusted
expect "does not trust this folder" "$(git crit send --with gemini 2>&1 || true)"

for task in send ask; do
    check $task claude --model opus
    check $task codex --model scripted
    check $task copilot --no-color
    check $task gemini --skip-trust
done
check ask claude -p --permission-mode acceptEdits
check ask copilot --no-color --allow-all-tools
check ask gemini --skip-trust --yolo

new_project own-policy
mkdir ~/.gemini/policies
printf '[[rule]]\ntoolName = "run_shell_command"\ndecision = "deny"\npriority = 1\n' >~/.gemini/policies/own.toml
will_run gemini "git crit reply R1 -m Looking."
git crit send --with "gemini --skip-trust" >/dev/null 2>&1
[ "$(authors)" = ana ] || fail "the preset turned off the person's own policy"

echo "Each preset lets its agent reply, and edit only under send"
