#!/usr/bin/env bash
# Names the package's repository in Cargo.toml. The installers download from it, and the update
# notice asks it for its tags.
set -euo pipefail
cd "$(dirname "$0")/.."

export REPOSITORY=${1:?usage: set-repository.sh URL}
manifest=$(awk '
    /^(repository|homepage) = / { next }
    { print }
    /^license = / { printf "repository = \"%s\"\nhomepage = \"%s\"\n", ENVIRON["REPOSITORY"], ENVIRON["REPOSITORY"] }
' Cargo.toml)
printf '%s\n' "$manifest" > Cargo.toml
