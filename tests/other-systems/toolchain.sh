# shellcheck shell=bash
# Sets CARGO and RUSTC to a second toolchain, which it installs once with micromamba. conda-forge
# has the other systems' standard libraries for its own builds only.

prefix=${XDG_CACHE_HOME:-$HOME/.cache}/readignore-ci/rust
packages=(rust=1.96.0 rust-src=1.96.0 rust-std-{x86_64-pc-windows-msvc,aarch64-apple-darwin})
if [[ $(cat "$prefix/installed" 2>&1) != "${packages[*]}" ]]; then
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "${packages[@]}"
    echo "${packages[*]}" > "$prefix/installed"
fi
export CARGO=$prefix/bin/cargo RUSTC=$prefix/bin/rustc RUSTDOC=$prefix/bin/rustdoc
