#!/usr/bin/env bash
# The language server in headless Neovim, set up as docs/editors.md says.
set -euo pipefail

# Debian's Neovim is older than that set-up needs.
version=0.12.2
prefix="$PWD/target/neovim-$version"
[ -x "$prefix/bin/nvim" ] ||
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "nvim==$version"
NVIM_BINARY="$prefix/bin/nvim" .ci/run-ignored-tests lsp::neovim::
