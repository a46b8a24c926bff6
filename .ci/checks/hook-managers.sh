#!/usr/bin/env bash
# The gate really holds a push under husky, lefthook and pre-commit, set up as `install hook` says.
set -euo pipefail
tools=$PWD/target/checks/hook-managers
mkdir -p "$tools"
# lefthook's install script would set itself up in this project's own repository.
npm install --silent --ignore-scripts --prefix "$tools" husky@9.1.7 lefthook@2.3.3
python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet pre-commit==4.7.0
# shellcheck source=.ci/scratch.sh
. .ci/scratch.sh
PATH=$tools/node_modules/.bin:$tools/python/bin:$PATH

# A repository whose branch `work` has a commit and an open thread. `main` is checked out, so
# checking the current branch in place of the pushed one does not pass.
start() {
    new_repository "$1"
    git init -q --bare "../$1.git"
    git remote add origin "../$1.git"
    git push -q -u origin main
    git branch clean
    git switch -q -c work
    echo two >a.txt
    git commit -qam work
    git crit comment a.txt:1 -m "Why?" >/dev/null 2>&1
    git switch -q main
}

# Pushes the given refs, which must be held until R1 is resolved.
gates() {
    local said
    git push -q origin clean >/dev/null 2>&1 || fail "$PWD: a branch without threads was held"
    if said=$(git push origin "$@" 2>&1); then fail "$PWD: the push went through: $said"; fi
    expect "git crit resolve R1" "$said"
    git crit resolve R1 --branch work >/dev/null 2>&1
    said=$(git push origin "$@" 2>&1) || fail "$PWD: the push is still held: $said"
}

# What `install hook` prints when it leaves the step to the person.
advice() {
    local status=0
    git crit install hook || status=$?
    [ "$status" = 1 ] || fail "install hook exited $status"
}

start husky-by-hand
husky
said=$(advice)
tail -n 1 <<<"$said" >.husky/pre-push
git crit install hook >/dev/null 2>&1
gates work

start husky-shared
husky
echo 'cat >../husky-input' >.husky/pre-push
git crit install hook --shared >/dev/null 2>&1
husky
gates work
expect refs/heads/work "$(cat ../husky-input)"
git crit uninstall hook --shared >/dev/null
[ "$(cat .husky/pre-push)" = 'cat >../husky-input' ] || fail "husky's hook was not restored"

start lefthook
printf 'pre-push:\n  commands:\n    other:\n      run: "true"\n' >lefthook.yml
lefthook install >/dev/null
said=$(advice)
eval "$(grep '^mkdir' <<<"$said")"
sed -n '/^pre-push:/,$p' <<<"$said" >lefthook-local.yml
git crit install hook >/dev/null 2>&1
gates work

# pre-commit tells its own hooks of the first ref only, so `work` comes second.
for order in before after; do
    start "pre-commit-$order"
    echo 'repos: []' >.pre-commit-config.yaml
    git add -A && git commit -qm settings
    [ $order = after ] || git crit install hook >/dev/null
    pre-commit install --hook-type pre-push >/dev/null
    [ $order = before ] || git crit install hook >/dev/null 2>&1
    pre-commit install --hook-type pre-push >/dev/null
    gates main work
    git crit uninstall hook >/dev/null
    [ ! -e .git/hooks/pre-push.legacy ] || fail "the gate is still there under pre-commit"
done

start pre-commit-settings
sed -n '/^repos:/,/^```/p' "$project/docs/hook.md" | sed '$d' >.pre-commit-config.yaml
git add -A && git commit -qm settings
pre-commit install --hook-type pre-push >/dev/null
git init -q --bare ../empty.git
if said=$(git push ../empty.git work 2>&1); then fail "a first push went through: $said"; fi
gates work

echo "husky, lefthook and pre-commit all hold the push"
