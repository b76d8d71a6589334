# shellcheck shell=bash
# Sourced by the project's scripts. Sets $root, $build and $llvm, and puts the programs that
# tool/setup builds or installs on PATH.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
build=${CULOOM_BUILD_DIR:-build}
[[ $build == /* ]] || build=$root/$build
# shellcheck disable=SC2034
llvm=/usr/lib/llvm-22

# A toolkit that is already on PATH comes before the one that tool/setup installs.
export PATH=$build/bin:$PATH:$build/cuda/bin:$build/disassembler/bin

die() {
  printf '%s\n' "${0##*/}: $1" "${@:2}" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  local package missing=() sudo=()
  command -v apt-get >/dev/null ||
    die "this script needs Debian or Ubuntu." "Elsewhere, install these and run CMake: $*"
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  if ((EUID)); then
    command -v sudo >/dev/null || die "there is no sudo. As root, install: ${missing[*]}"
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  for package in "${missing[@]}"; do
    [[ $package != *22* || $(LC_ALL=C apt-cache policy "$package") == *Candidate:\ [0-9]* ]] ||
      die "this distribution has no LLVM 22 (no package $package)." \
        "Add the LLVM project's apt repository for version 22, or use a newer release."
  done
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Sets $target to nvcc's flags for the GPU or else the simulator, and $runner to the words that go
# before a program built with them.
# shellcheck disable=SC2034
choose_device() {
  if "$root/test/support/has-gpu"; then
    device="the GPU" target=(-arch=native) runner=()
  else
    device="the simulator" runner=(culoom-sim)
    target=(-arch=compute_90 -code=compute_90 -cudart shared --no-compress)
  fi
}
