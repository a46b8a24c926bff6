#!/usr/bin/env bash
# The real Claude Code and Codex load what `install` writes: the server, the skill and the stop hook.
# Their model is a script on this machine that always ends its turn at once.
set -euo pipefail
tools=$PWD/target/checks/agent-clients
mkdir -p "$tools"
npm install --silent --prefix "$tools" @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4
# shellcheck source=.ci/scratch.sh
. .ci/scratch.sh
PATH=$tools/node_modules/.bin:$PATH

coproc model { exec python3 "$project/.ci/checks/scripted_model.py" "$scratch/requests"; }
trap 'kill "$model_PID"; rm -rf "$scratch"' EXIT
read -r address <&"${model[0]}"
# As the proxy too, the script turns away whatever the clients would send elsewhere.
export HTTPS_PROXY=$address HTTP_PROXY=$address NO_PROXY=127.0.0.1
export ANTHROPIC_BASE_URL=$address ANTHROPIC_API_KEY=none CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1

run_claude() {
    claude --print --settings '{"enableAllProjectMcpServers": true}' "Say done."
}

run_codex() {
    mkdir -p ~/.codex
    cat >~/.codex/config.toml.new <<END
model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "$address/v1"
[projects."$PWD"]
trust_level = "trusted"
END
    cat ~/.codex/config.toml >>~/.codex/config.toml.new 2>/dev/null || true
    mv ~/.codex/config.toml.new ~/.codex/config.toml
    # A person approves the hook in Codex's own screen.
    codex exec --dangerously-bypass-hook-trust "Say done."
}

for client in claude codex; do
    for scope in "" --user; do
        rm -rf ~/.claude ~/.claude.json ~/.codex ~/.agents "$scratch/requests"
        new_repository "$client$scope"
        git crit comment a.txt:1 -m "Rename this." >/dev/null
        git crit install $client $scope --stop-hook >/dev/null 2>&1
        said=$("run_$client" 2>&1 </dev/null) || fail "$client $scope: $said"
        sent() { grep -c -- "$1" "$scratch/requests" || true; }
        [ "$(sent "- git-crit: ")" != 0 ] || fail "$client $scope did not load the skill: $said"
        [ "$(sent "list_threads")" != 0 ] || fail "$client $scope did not load the server: $said"
        [ "$(sent "wait for you: R1")" = 1 ] || fail "$client $scope was not sent back exactly once: $said"
    done
done

echo "Claude Code and Codex load the server and the skill, and are sent back once"
