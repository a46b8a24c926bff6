#!/usr/bin/env bash
# Snapshots beside the real Git LFS.
set -euo pipefail

apt-get update -qq
apt-get install -qq --yes git-lfs
cargo test --locked --test it files::lfs:: -- --ignored
