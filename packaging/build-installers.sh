#!/usr/bin/env bash
# Builds the installers, the Homebrew formula and the npm package from the archives in
# target/distrib. Needs `dist`, `jq`, `npm` and `unzip`.
set -euo pipefail
cd "$(dirname "$0")/.."

# Puts lines into a generated file, ahead of the one line that equals an anchor.
insert_before() {
    local file=$1 anchor=$2 lines=$3 text
    [[ $(grep -cxF -- "$anchor" "$file") == 1 ]] || { echo "$file has no single line '$anchor'" >&2; exit 1; }
    text=$(ANCHOR=$anchor LINES_TO_ADD=$lines awk '$0 == ENVIRON["ANCHOR"] { print ENVIRON["LINES_TO_ADD"] } 1' "$file")
    printf '%s\n' "$text" > "$file"
}

dist build --artifacts global

# dist's installer skips the checksum where sha256sum is missing, as it is on older macOS.
insert_before target/distrib/readignore-installer.sh 'verify_checksum() {' "$(cat <<'SHELL'
if ! check_cmd sha256sum; then
    need_cmd shasum
    sha256sum() { shasum -a 256 "$@"; }
fi
SHELL
)"

# dist's formula would leave these where neither man nor a shell looks.
insert_before target/distrib/readignore.rb '    install_binary_aliases!' "$(cat <<'RUBY'
    man1.install Dir["man/*"]
    bash_completion.install "completions/readignore.bash" => "readignore"
    zsh_completion.install "completions/_readignore"
    fish_completion.install "completions/readignore.fish"
RUBY
)"

packaging/npm/pack.sh
