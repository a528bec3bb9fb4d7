#!/usr/bin/env bash
# Builds this machine's archive and Python wheel into target/distrib. Needs `dist` and `maturin`.
set -euo pipefail
cd "$(dirname "$0")/.."

host=$(rustc --print host-tuple)
# The profile and target that dist builds with, so that the binary is compiled once.
build=(--locked --profile dist --target "$host")
# dist sets RUSTFLAGS, even to nothing, and that replaces the flags of Cargo's configuration.
if [[ $host == *-linux-gnu ]]; then
    RUSTFLAGS=$(grep --only-matching -- '-C[^"]*' .cargo/config.toml | xargs)
    export RUSTFLAGS
fi
readignore() { cargo run --quiet "${build[@]}" -- "$@"; }

rm -rf target/extras
mkdir -p target/extras/completions target/distrib
readignore man target/extras/man
readignore completion bash > target/extras/completions/readignore.bash
readignore completion zsh > target/extras/completions/_readignore
readignore completion fish > target/extras/completions/readignore.fish
readignore completion powershell > target/extras/completions/_readignore.ps1

# The installers take each archive's checksum from its manifest.
dist build --artifacts local --target "$host" --output-format json > target/manifest.json
mv target/manifest.json "target/distrib/$host-dist-manifest.json"
maturin build "${build[@]}" --out target/distrib
