#!/usr/bin/env bash
# Diffs with threads, through the real delta.
set -euo pipefail

version=0.19.2
prefix="$PWD/target/delta-$version"
[ -x "$prefix/bin/delta" ] ||
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "git-delta==$version"
PATH="$PATH:$prefix/bin" .ci/run-ignored-tests files::plain_diff::delta
