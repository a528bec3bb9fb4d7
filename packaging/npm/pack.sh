#!/usr/bin/env bash
# Packs the binaries of the archives in target/distrib into one npm package, beside them.
# NPM_NAME sets the package's name.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/../.."

package=$(mktemp -d)
trap 'rm -rf "$package"' EXIT
cp packaging/npm/launcher.cjs README.md LICENSE "$package"

for archive in target/distrib/readignore-*-{linux-gnu,darwin}.tar.gz target/distrib/readignore-*-msvc.zip; do
    # Folders are named as Node names platforms.
    case $archive in *-aarch64-*) processor=arm64 ;; *) processor=x64 ;; esac
    case $archive in *-linux-*) system=linux ;; *-darwin*) system=darwin ;; *) system=win32 ;; esac
    folder=$package/native/$system-$processor
    mkdir -p "$folder"
    if [[ $system == win32 ]]; then
        unzip -q "$archive" readignore.exe -d "$folder"
    else
        tar -xzf "$archive" -C "$folder" --strip-components 1 "$(basename "$archive" .tar.gz)/readignore"
    fi
done
[[ -d $package/native ]] || { echo "target/distrib holds no archive: run packaging/build-native.sh" >&2; exit 1; }

cargo metadata --no-deps --format-version 1 | jq --arg name "${NPM_NAME:-readignore}" '.packages[0] | {
    name: $name, version, description, license, keywords, repository,
    bin: {readignore: "launcher.cjs"},
    engines: {node: ">=16"}
}' > "$package/package.json"
npm pack --silent --pack-destination target/distrib "$package"
