#!/usr/bin/env bash
# Each option and mode that a preset passes is in its agent's own help. No agent is given any work.
set -euo pipefail

tools="$PWD/target/agent-presets"
npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$tools" \
    @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @github/copilot@1.0.102 @google/gemini-cli@0.72.0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
isolated() { env -i PATH="$PATH" HOME="$scratch/home" "$@"; }
mkdir home repo
cd repo
git init -q
echo text > a.txt
isolated "$GIT_CRIT_BINARY" comment a.txt:1 -m Why > /dev/null

# check NAME COMMAND…, where the command prints the help when given --help.
check() {
    local name=$1 help words
    shift
    help=$(isolated "$@" --help)
    for task in send ask; do
        # Options, and the word after an option that picks a mode.
        words=$(isolated "$GIT_CRIT_BINARY" "$task" --dry-run --with "$name" 2>&1 > /dev/null |
            grep -oE -- '--[a-zA-Z-]*(mode|sandbox) [a-zA-Z_-]+|--[a-zA-Z-]+')
        for word in $words; do
            grep -qwF -- "$word" <<< "$help" || { echo "$name --help does not have $word" >&2; exit 1; }
        done
    done
    echo "$name: ok"
}

check claude "$tools"/node_modules/@anthropic-ai/claude-code-*/claude
check codex "$tools/node_modules/.bin/codex" exec
check copilot "$tools/node_modules/.bin/copilot"
check gemini "$tools/node_modules/.bin/gemini"
