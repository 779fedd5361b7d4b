#!/usr/bin/env bash
# Installs missing Debian packages, builds everything and runs the tests. Arguments go to ctest.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/scripts/setup.sh"

install_packages build test
configure_release
build_release
cd "$root"
ctest --preset release "$@"
