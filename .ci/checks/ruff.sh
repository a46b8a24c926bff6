#!/usr/bin/env bash
# Imports what the real Ruff prints.
set -euo pipefail

version=0.17.8
prefix="$PWD/target/ruff-$version"
[ -x "$prefix/bin/ruff" ] || python3 -m pip install --quiet --target "$prefix" "ruff==$version"
PATH="$prefix/bin:$PATH" .ci/run-ignored-tests exchange::ruff::
