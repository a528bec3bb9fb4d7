#!/usr/bin/env bash
# Runs `cargo test` with these arguments, after installing the programs that the tests start.
set -euo pipefail
cd "$(dirname "$0")/.."

programs=(git node:nodejs rg:ripgrep)
[[ $(uname) == *_NT* ]] || programs+=(zsh)
if [[ $(uname) == Linux ]]; then
    programs+=(bwrap:bubblewrap cc:build-essential curl jq make openssl perl python3)
    programs+=(bindfs ip:iproute2 script:bsdutils ssh-keygen:openssh-client strace unshare:util-linux)
    # Each program that is installed is an oracle for its own spec.
    programs+=(fdfind:fd-find gawk hexdump:bsdextrautils rsync /usr/bin/time:time tree ugrep unzip xxd zip)
fi
tests/support/need-programs.sh "${programs[@]}"

# Debian has no PowerShell. Without it, the tests that compare with it say so and check the rest.
powershell=${XDG_CACHE_HOME:-$HOME/.cache}/readignore-ci/powershell
if ! command -v pwsh > /dev/null && command -v micromamba > /dev/null; then
    [[ -x $powershell/bin/pwsh ]] || micromamba create --quiet --yes --prefix "$powershell" --channel conda-forge powershell
    PATH=$PATH:$powershell/bin
fi
exec cargo test "$@"
