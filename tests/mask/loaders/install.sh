#!/usr/bin/env bash
# Installs the dotenv loaders that the tests take as oracles, unless they are there.
#
# usage: install.sh FOLDER
set -euo pipefail

[[ -d $1/node_modules/dotenv-expand ]] ||
    npm install --silent --ignore-scripts --prefix "$1" dotenv@17.2.3 dotenv-expand@12.0.3
[[ -d $1/python/dotenv ]] ||
    python3 -m pip install --quiet --target "$1/python" python-dotenv==1.1.1
