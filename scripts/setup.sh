# Set-up shared by run.sh, test.sh and .ci/run, which source this file. It prints only to stderr.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# install_packages GROUP...: installs what is missing of these groups in packages.txt.
install_packages() {
  # Without dpkg, CMake names whatever is missing.
  command -v dpkg-query >/dev/null || return 0
  local group package installed wanted=() missing=() available=()
  while read -r group package; do
    if [[ " $* " == *" $group "* ]]; then wanted+=("$package"); fi
  done <"$root/scripts/packages.txt"
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}.\n' "${wanted[@]}" 2>/dev/null) || true
  for package in "${wanted[@]}"; do
    [[ $'\n'$installed == *$'\n'"installed $package."* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
    return 0
  fi
  echo "Installing with apt-get: ${missing[*]}" >&2
  as_root apt-get update -qq >&2 </dev/null || true
  # Another release may lack one that is optional (LLVM) or that CMake can fetch (asmjit).
  for package in "${missing[@]}"; do
    if apt-get install --simulate "$package" &>/dev/null; then
      available+=("$package")
    else
      echo "apt has no $package here; going on without it." >&2
    fi
  done
  ((${#available[@]} == 0)) || as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${available[@]}" >&2 </dev/null
}

# build_release [--target NAME]: builds in build/, in silence if there is nothing to do.
build_release() (
  cd "$root"
  exec >&2 </dev/null
  # One compiler for each core: Ninja's default is two more, which can exhaust a small machine.
  cmake --build --preset release --parallel "$(nproc)" "$@" |
    awk '!/no work to do|Re-checking globbed/ { print; fflush() }'
)

configure_release() (
  cd "$root"
  cmake --preset release --log-level=WARNING >/dev/null </dev/null
)
