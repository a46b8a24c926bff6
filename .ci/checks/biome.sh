#!/usr/bin/env bash
# Applies the real Biome's findings, and compares the files with its own fixes.
set -euo pipefail

version=2.6.12
prefix="$PWD/target/biome-$version"
[ -x "$prefix/node_modules/.bin/biome" ] ||
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$prefix" "@biomejs/biome@$version"
PATH="$prefix/node_modules/.bin:$PATH" .ci/run-ignored-tests exchange::tools::biome
