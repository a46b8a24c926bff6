#!/usr/bin/env bash
# The reliability tests that need Linux, for strace and a private 4 MiB file system.
# With --full-size, also the long runs of docs/reliability.md.
set -euo pipefail

skip=(--skip full_size)
[ "${1-}" != --full-size ] || skip=()

command -v strace >/dev/null || { apt-get update -qq && apt-get install -y -qq strace; }
GIT_CRIT_SMALL_DISK=$(mktemp -d)
export GIT_CRIT_SMALL_DISK
trap 'rmdir "$GIT_CRIT_SMALL_DISK"' EXIT

cargo test --locked --test it --no-run
unshare --map-root-user --mount sh -ec '
    mount -t tmpfs -o size=4m small "$GIT_CRIT_SMALL_DISK"
    .ci/run-ignored-tests reliability:: --show-output "$@"' sh "${skip[@]}"
