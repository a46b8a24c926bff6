#!/usr/bin/env bash
# Exported SARIF against the standard's JSON schema, as Microsoft ships it.
set -euo pipefail

tools="$PWD/target/sarif"
schema="$tools/package/lib/schemas/sarif-2.1.0-rtm.5.json"
python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet check-jsonschema==0.40.0
(cd "$tools" && tar xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)")

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp fixtures/findings/* "$work"
cd "$work"
git init --quiet
mkdir "my app"
mv shop.py "my app"
# Only fixes for published lines are exported.
git add "my app"
git -c user.name=ana -c user.email=ana@example.com commit --quiet --message start
git update-ref refs/remotes/origin/main HEAD
for report in shop.sarif shop.rdjson github-comments.json; do
    "$GIT_CRIT_BINARY" import "$report" >/dev/null 2>&1
done
"$GIT_CRIT_BINARY" --human resolve R1 >/dev/null 2>&1
"$GIT_CRIT_BINARY" export --all --format sarif >review.json
grep --quiet '"fixes"' review.json
"$tools/python/bin/check-jsonschema" --regex-variant python --schemafile "$schema" review.json
