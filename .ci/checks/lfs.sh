#!/usr/bin/env bash
# Snapshots beside the real Git LFS.
set -euo pipefail

apt-get update -qq
apt-get install -qq --yes git-lfs
.ci/run-ignored-tests files::lfs::
