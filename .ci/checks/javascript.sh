#!/usr/bin/env bash
# All tracked JavaScript passes a linter and the type checker.
set -euo pipefail

npm ci --silent --no-audit --no-fund --ignore-scripts --prefix .ci
PATH=$PWD/.ci/node_modules/.bin:$PATH

mapfile -d '' scripts < <(git ls-files -z '*.js' '*.[cm]js' '*.jsx')
if [ "${#scripts[@]}" = 0 ]; then
    echo "FAILED: git lists no JavaScript" >&2
    exit 1
fi

oxlint --deny correctness --deny suspicious --deny-warnings "${scripts[@]}"
tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --module nodenext --target es2023 \
    --typeRoots .ci/node_modules/@types --types node "${scripts[@]}"
