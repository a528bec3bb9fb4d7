#!/usr/bin/env bash
# Builds each package that a Linux machine can from the last commit, installs it in a scratch home
# folder, and runs `setup` with it. Needs what packaging/ needs, and python3 with venv.
#
# usage: install-everywhere.sh [CHECK...]    (default: all of them)
set -euo pipefail

checks=(cargo_git cargo_crate update_notice archive shell_installer homebrew_formula npm_package python_wheel)
[[ $# == 0 ]] || checks=("$@")

checkout=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
source=$scratch/source
distrib=$source/target/distrib
# Outlives the run, and lets the builds share their dependencies.
builds=${CARGO_TARGET_DIR:-$checkout/target/packages}
unset CARGO_TARGET_DIR
mkdir -p "$builds"
git clone --quiet "$checkout" "$source"
ln -s "$builds" "$source/target"
rm -rf "$builds/distrib"

fail() { echo "$*" >&2; exit 1; }

# Runs a command as a user who has nothing but this check's home folder.
as_user() {
    env -i HOME="$home" PATH="$home/.local/bin:$(dirname "$(node -p process.execPath)"):/usr/local/bin:/usr/bin:/bin" "$@"
}

# Runs `setup` with the readignore in ~/.local/bin, and sees what its hooks would start.
protects_a_project() {
    mkdir -p "$home/.claude" "$home/app"
    cd "$home/app"
    git init --quiet
    echo "API_KEY=made-up-7Qx4Zk91Lm" > .env
    as_user readignore setup --yes
    local user_hook program
    user_hook=$(jq -r '.hooks.PreToolUse[0].hooks[0].command' "$home/.claude/settings.json")
    for program in "$user_hook" "$home/.local/bin/readignore"; do
        [[ $(head -c 4 "$program") == $'\177ELF' ]] || fail "$program is not the native binary"
        [[ $(readelf --program-headers "$program") != *INTERP* ]] || fail "$program is not statically linked"
        jq -n '{hook_event_name: "PreToolUse", cwd: env.PWD, tool_name: "Bash", tool_input: {command: "cat .env"}}' |
            as_user "$program" hook claude-code | grep '"deny"' || fail "$program let .env be read"
    done
}

cargo_install() {
    # Cargo takes git and crate sources for unchanging, and would install an earlier run's binary.
    cargo clean --quiet --release --target host-tuple --package readignore --manifest-path "$source/Cargo.toml" --target-dir "$builds"
    cargo install --quiet --locked --target-dir "$builds" "$@"
}

# Its repository is the local clone, which update_notice gives a newer tag.
build_crate() {
    [[ ! -e $scratch/crate ]] || return 0
    "$source/packaging/set-repository.sh" "file://$source"
    (cd "$source" && cargo package --quiet --allow-dirty --no-verify --target-dir "$scratch/packaged")
    tar -xzf "$scratch"/packaged/package/readignore-*.crate -C "$scratch" --one-top-level=unpacked --strip-components 1
    cargo_install --path "$scratch/unpacked" --root "$scratch/crate"
}

# dist takes only a GitHub address. This one is never contacted.
build_release() {
    [[ ! -e $scratch/release-built ]] || return 0
    "$source/packaging/set-repository.sh" https://github.com/OWNER/NAME
    "$source/packaging/build-native.sh"
    "$source/packaging/build-installers.sh"
    touch "$scratch/release-built"
}

cargo_git() {
    # Cargo does not read a git source's configuration, so this is the command of startup/README.md.
    RUSTFLAGS=$(grep --only-matching -- '-C[^"]*' "$source/.cargo/config.toml" | xargs) \
        cargo_install --target host-tuple --git "file://$source" --root "$home/.local" readignore
    protects_a_project
}

cargo_crate() {
    build_crate
    cp "$scratch/crate/bin/readignore" "$home/.local/bin"
    protects_a_project
}

update_notice() {
    build_crate
    cp "$scratch/crate/bin/readignore" "$home/.local/bin"
    git -C "$source" tag v999.0.0
    cd "$home"
    # The terminal stays open for a moment, as a user's does, while git answers.
    on_terminal() { as_user script --quiet --command "$1; sleep 1" /dev/null < /dev/null; }
    local answer=$home/.cache/readignore/release-tags
    as_user readignore adapters 2>&1 | cat
    on_terminal 'READIGNORE_NO_UPDATE_CHECK=1 readignore adapters'
    [[ ! -e $answer ]] || fail "asked in a pipe, or with the check turned off"
    on_terminal 'readignore adapters'
    for _ in {1..60}; do [[ -s $answer ]] || sleep 1; done
    local quiet='readignore match x; readignore run -- true; readignore exec -- true; readignore update'
    [[ $(on_terminal "$quiet; echo | readignore hook codex") != *999* ]] || fail "a quiet command showed the notice"
    [[ $(on_terminal 'readignore adapters') == *'readignore 999.0.0 is out'* ]] || fail "no notice"
    [[ $(on_terminal 'readignore adapters') != *999* && ! -s $answer ]] || fail "twice in a day"
}

archive() {
    build_release
    (cd "$distrib" && sha256sum --check readignore-*.tar.gz.sha256 sha256.sum)
    tar -xzf "$distrib"/readignore-*.tar.gz -C "$home/.local/bin" --strip-components 1
    ls "$home"/.local/bin/{man/readignore{,-setup}.1,completions/{readignore.bash,_readignore,readignore.fish}}
    protects_a_project
}

shell_installer() {
    build_release
    install_from() { as_user READIGNORE_DOWNLOAD_URL="file://$1" sh "$distrib/readignore-installer.sh"; }
    mkdir "$home/altered"
    cp "$distrib"/readignore-*.tar.gz "$home/altered"
    truncate --size +1 "$home"/altered/*
    [[ $(install_from "$home/altered" 2>&1) == *'checksum mismatch'* ]] || fail "an altered archive was not noticed"
    [[ ! -e $home/.local/bin/readignore ]] || fail "an altered archive was installed"
    install_from "$distrib"
    protects_a_project
}

# Only its text is checked, since Homebrew would download from the release.
homebrew_formula() {
    build_release
    grep "sha256 \"$(sha256sum < "$distrib"/readignore-*.tar.gz | cut -d ' ' -f 1)\"" "$distrib/readignore.rb"
    grep man1.install "$distrib/readignore.rb"
}

npm_package() {
    build_release
    npm_global() { as_user "$(command -v npm)" "$@" --global --offline --ignore-scripts --prefix "$home/.local"; }
    npm_global install "$distrib"/readignore-*.tgz
    protects_a_project
    # npm must still know the link for its own, now that it points at the binary.
    npm_global install "$distrib"/readignore-*.tgz
    as_user readignore match .env && fail "the launcher lost the exit status"
    npm_global uninstall readignore
    [[ ! -L $home/.local/bin/readignore ]] || fail "uninstalling left the link"
}

python_wheel() {
    build_release
    python3 -m venv "$home/.local"
    as_user pip install --quiet --no-index "$distrib"/readignore-*.whl
    protects_a_project
}

failed=0
for check in "${checks[@]}"; do
    home=$scratch/$check
    mkdir -p "$home/.local/bin"
    # Run as a job: bash would ignore `set -e` inside the condition of an `if`.
    "$check" > "$scratch/log" 2>&1 &
    if wait $!; then
        echo "ok   $check"
    else
        echo "FAIL $check"
        tail -n 30 "$scratch/log"
        failed=$((failed + 1))
    fi
done
echo "$((${#checks[@]} - failed)) passed, $failed failed"
[[ $failed == 0 ]]
