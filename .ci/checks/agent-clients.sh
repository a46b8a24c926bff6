#!/usr/bin/env bash
# The real agents load what `install` writes: the server, the skill and the stop hook.
# Each signs with one name, and those that the skill names wake when a wait in the background ends.
set -euo pipefail
# shellcheck source=.ci/agents.sh
. .ci/agents.sh

# The options stand for what a person approves in each agent's own screen.
run() {
    case $1 in
    claude) claude --print --settings '{"enableAllProjectMcpServers": true}' --allowedTools=Bash,mcp__git-crit Go. ;;
    codex) codex exec --dangerously-bypass-hook-trust --sandbox danger-full-access Go. ;;
    copilot) copilot --trust-folder --allow-all-tools --prompt Go. ;;
    gemini) GEMINI_CLI_TRUST_WORKSPACE=true gemini --yolo --prompt Go. ;;
    opencode) opencode run Go. ;;
    esac 2>&1 </dev/null
}

will_reply_over_mcp() {
    local arguments='{"thread": "R1", "body": "Why?"}'
    case $1 in
    claude) will_call mcp__git-crit__reply "$arguments" ;;
    codex) will_call reply "$arguments" mcp__git_crit ;;
    copilot) will_call git-crit-reply "$arguments" ;;
    gemini) will_call mcp_git-crit_reply "$arguments" ;;
    opencode) will_call git-crit_reply "$arguments" ;;
    esac
}

for client in claude codex copilot gemini opencode; do
    for scope in "" --user; do
        new_project "$client$scope"
        git crit comment a.txt:1 -m "And this." >/dev/null 2>&1
        hook=--stop-hook times=1
        [ $client != opencode ] || hook="" times=0
        git crit install $client $scope $hook >/dev/null 2>&1
        will_run $client "git crit reply R1 -m Looking."
        will_reply_over_mcp $client
        said=$(run $client) || fail "$client $scope: $said"
        [ "$(sent "- git-crit: \|<name>git-crit</name>\|u003egit-crit")" != 0 ] || fail "$client $scope did not load the skill: $said"
        [ "$(authors)" = "ana $client $client" ] || fail "$client $scope signed as $(authors): $said"
        [ "$(sent "wait for you: R2")" = $times ] || fail "$client $scope was not sent back exactly once: $said"
    done
done

eventually() {
    for _ in {1..300}; do
        if eval "$1"; then return; fi
        sleep 0.1
    done
    fail "$client never got to '$1': $(cat "$scratch/said")"
}

# Its input stays open, as in a session that a person has left idle.
idle_claude() {
    {
        echo '{"type": "user", "message": {"role": "user", "content": "Go."}}'
        until [ -e "$scratch/over" ] || [ ! -d "$scratch" ]; do sleep 0.1; done
    } | claude --print --verbose --input-format stream-json --output-format stream-json --allowedTools=Bash
}

for client in claude copilot; do
    new_project "$client-idle"
    git crit request --agent $client >/dev/null 2>&1
    if [ $client = claude ]; then
        will_run claude "git crit wait" ', "run_in_background": true'
        idle_claude >"$scratch/said" 2>&1 &
    else
        will_run copilot "git crit wait" ', "mode": "async"'
        run copilot >"$scratch/said" &
    fi
    eventually 'grep -q Done. "$scratch/said" && [[ $(git crit status) == *"$client is waiting"* ]]'
    will_run $client "git crit reply R1 -m Awake."
    git crit submit >/dev/null 2>&1
    eventually '[ "$(authors)" = "ana $client" ]'
    touch "$scratch/over"
    wait $!
done

echo "Five agents load the server and the skill, sign with one name, obey the stop hook, and two wake on submit"
