#!/usr/bin/env bash
# Applies the real Semgrep's findings, and compares the files with its own fixes.
set -euo pipefail

version=1.190.0
prefix="$PWD/target/semgrep-$version"
if [ ! -x "$prefix/bin/semgrep" ]; then
    python3 -m venv "$prefix"
    "$prefix/bin/pip" install --quiet --no-compile "semgrep==$version"
fi
PATH="$prefix/bin:$PATH" .ci/run-ignored-tests exchange::tools::semgrep
