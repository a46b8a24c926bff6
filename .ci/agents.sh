# Sourced by checks: the real agents in an empty home folder, with a script on this machine for their model.
tools=$PWD/target/checks/agents
mkdir -p "$tools"
npm install --silent --no-audit --no-fund --save-exact --prefix "$tools" @anthropic-ai/claude-code@2.1.358 \
    @openai/codex@0.177.4 @github/copilot@1.0.102 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
# shellcheck source=.ci/scratch.sh
. .ci/scratch.sh
PATH=$tools/node_modules/.bin:$PATH
# Codex runs commands in a login shell.
echo "PATH=$PATH" >~/.profile

coproc model { exec python3 "$project/.ci/checks/scripted_model.py" "$scratch/requests" "$scratch/calls"; }
trap 'kill "$model_PID"; rm -rf "$scratch"' EXIT
read -r address <&"${model[0]}"
# As the proxy too, the script turns away whatever the clients would send elsewhere.
export HTTPS_PROXY=$address HTTP_PROXY=$address NO_PROXY=127.0.0.1
export ANTHROPIC_BASE_URL=$address ANTHROPIC_API_KEY=none CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
export COPILOT_OFFLINE=true COPILOT_PROVIDER_TYPE=anthropic COPILOT_PROVIDER_BASE_URL=$address
export COPILOT_PROVIDER_API_KEY=none COPILOT_MODEL=claude-sonnet-4.5
export GOOGLE_GEMINI_BASE_URL=$address GEMINI_API_KEY=none GEMINI_MODEL=gemini-2.5-pro
export OPENCODE_DISABLE_MODELS_FETCH=1 OPENCODE_DISABLE_AUTOUPDATE=1 npm_config_fetch_retries=0
export OPENCODE_CONFIG_CONTENT='{"model": "anthropic/scripted", "provider": {"anthropic":
    {"options": {"baseURL": "'$address'/v1"}, "models": {"scripted": {}}}}}'

# Changes to a new repository with one thread, for agents that have no settings but their model.
new_project() {
    rm -rf ~/.claude ~/.claude.json ~/.codex ~/.agents ~/.copilot ~/.gemini ~/.config/opencode "$scratch/requests"
    new_repository "$1"
    git crit comment a.txt:1 -m "Rename this." >/dev/null 2>&1
    mkdir ~/.codex ~/.gemini
    echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}}' >~/.gemini/settings.json
    cat >~/.codex/config.toml <<END
model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "$address/v1"
[projects."$PWD"]
trust_level = "trusted"
END
}

# will_call TOOL ARGUMENTS [NAMESPACE]: the model's next tool call.
will_call() {
    echo "{\"name\": \"$1\", \"input\": $2${3:+, \"namespace\": \"$3\"}}" >>"$scratch/calls"
}

# How many requests to the model held this text.
sent() {
    grep -c -- "$1" "$scratch/requests" || true
}

# will_run AGENT COMMAND [MORE]: the model's next call runs a command. MORE is further JSON members.
will_run() {
    case $1 in
    claude) will_call Bash "{\"command\": \"$2\"${3:-}}" ;;
    codex) will_call exec_command "{\"cmd\": \"$2\"}" ;;
    gemini) will_call run_shell_command "{\"command\": \"$2\"}" ;;
    *) will_call bash "{\"command\": \"$2\", \"description\": \"x\"${3:-}}" ;;
    esac
}

# Who wrote each comment of R1.
authors() {
    git crit show R1 --json | python3 -c 'import json, sys
print(*(it["author"]["name"] for it in json.load(sys.stdin)["threads"][0]["comments"]))'
}
