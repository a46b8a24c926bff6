#!/usr/bin/env bash
# Everything type-checks for macOS. Nothing is linked or run.
set -euo pipefail

# A standard library works only with the compiler that built it, so both come from conda-forge.
version=1.96.0
target=aarch64-apple-darwin
prefix="$PWD/target/macos/rust-$version"
[ -d "$prefix/lib/rustlib/$target" ] ||
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
        "rust==$version" "rust-std-$target==$version"

# Optimising build scripts and macros would take longer than it saves.
PATH="$prefix/bin:$PATH" cargo check --locked --all-targets --target "$target" \
    --target-dir target/macos/build --config 'profile.dev.package."*".opt-level=0'
