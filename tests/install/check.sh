#!/usr/bin/env bash
# Uses uopscope as its users get it. Usage: check.sh BUILD_FOLDER [deb] [find_package] [fetch_content]
# The package is unpacked into a scratch folder, so nothing is installed on this machine.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cd "$scratch"

# expect PATTERN COMMAND...: the command succeeds and prints a match.
expect() {
  local output
  output=$("${@:2}") && [[ $output =~ $1 ]] && return
  printf '%s\n' "$output" "Expected '$1' from: ${*:2}" >&2
  return 1
}

as_ordinary_user() {
  local drop=()
  ((EUID != 0)) || drop=(setpriv --reuid nobody --regid nogroup --clear-groups)
  "${drop[@]}" env -i HOME="$scratch/home" PATH="$scratch/unpacked/usr/bin:/usr/bin:/bin" "$@"
}

# What Bash offers for a command line that ends at the cursor.
# shellcheck disable=SC2016
offered_by_bash() {
  as_ordinary_user bash -c 'source /usr/share/bash-completion/bash_completion
    source unpacked/usr/share/bash-completion/completions/uopscope
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*" COMP_POINT=${#COMP_LINE}
    _uopscope; echo "${COMPREPLY[*]}"' - "$@"
}

check_deb() {
  cpack --config "$build/CPackConfig.cmake" -B package >/dev/null
  local deb=(package/*.deb)
  expect 'binutils.*libpfm4.*libhwloc' dpkg-deb --field "${deb[0]}" Depends
  apt-get install --simulate "./${deb[0]}" >/dev/null
  dpkg-deb --extract "${deb[0]}" unpacked
  mkdir -m 777 home
  expect 'latency op2 -> op1' as_ordinary_user uopscope measure --no-ports --save 'imul r64, r64'
  expect 'forms in both tables' as_ordinary_user uopscope compare skx zen4
  expect 'uopscope measure \[OPTIONS\]' as_ordinary_user man uopscope
  expect '^$' bash -c 'man --warnings -l unpacked/usr/share/man/man1/uopscope.1 2>&1 >/dev/null'
  expect '^vpsadbw$' offered_by_bash uopscope measure vpsad
}

# Unoptimised and as unity, which is the quickest way to build.
try_examples() {
  cmake -S "$root/examples" -B "$1" -G Ninja -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 --log-level=WARNING "${@:2}" >/dev/null
  cmake --build "$1" --parallel "$(nproc)" >"$1.log" || { cat "$1.log" && false; }
  ctest --test-dir "$1" --output-on-failure --no-tests=error
}

check_find_package() {
  cmake --install "$build" --prefix installed >/dev/null
  mv installed moved
  try_examples found -DCMAKE_PREFIX_PATH="$scratch/moved"
}

# This fetches the last commit, without any changes since.
check_fetch_content() {
  git clone --quiet --no-checkout "$root" origin
  git -C origin switch --quiet --force-create fetched
  try_examples fetched -DUOPSCOPE_URL="file://$scratch/origin"
}

(($# > 0)) || set -- deb find_package fetch_content
for check in "$@"; do
  SECONDS=0
  "check_$check"
  echo "$check passed in $SECONDS s"
done
