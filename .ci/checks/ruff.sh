#!/usr/bin/env bash
# Imports what the real Ruff prints.
set -euo pipefail

prefix="$PWD/target/ruff"
[ -x "$prefix/bin/ruff" ] || python3 -m pip install --quiet --target "$prefix" ruff
PATH="$prefix/bin:$PATH" cargo test --locked --test it exchange::ruff:: -- --ignored
