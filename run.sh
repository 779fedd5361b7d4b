#!/usr/bin/env bash
# Installs missing Debian packages, builds uopscope and runs it with the given arguments.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/scripts/setup.sh"

install_packages build
if [[ ! -f $root/build/build.ninja ]]; then
  echo "Building uopscope in $root/build. Only the first run takes a while." >&2
  configure_release
fi
build_release --target uopscope

if (($# == 0)); then
  set -- measure 'add r64, r64' 'imul r64, r64' 'mov r64, m64' 'div r64' 'mulps xmm, xmm' \
    'psadbw xmm, xmm'
fi
exec "$root/build/uopscope" "$@"
