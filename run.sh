#!/usr/bin/env bash
# Installs what is missing, builds what it needs, and runs it:
#   ./run.sh                  trains on Iris, prints the scores and writes iris.svg
#   ./run.sh test [ARGS...]   runs the tests; the arguments go to ctest
#   ./run.sh ARGS...          runs the command line, as in ./run.sh train data/iris.csv
# HYPERPLANE_BUILD names the build folder, and HYPERPLANE_CMAKE adds options for CMake.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
build=${HYPERPLANE_BUILD:-$root/build}
jobs=$(getconf _NPROCESSORS_ONLN)

# Elsewhere than on Debian and Ubuntu, CMake fetches the header-only dependencies.
install_missing() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  command -v "${CXX:-c++}" >/dev/null || missing+=(g++)
  for package in cmake make; do
    command -v "$package" >/dev/null || missing+=("$package")
  done
  for package in libeigen3-dev doctest-dev nlohmann-json3-dev libcli11-dev libprotozero-dev zlib1g-dev; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing with apt: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null ||
    echo "apt could not install them, so CMake will fetch the libraries that it does not find"
}

# Standard output is kept for the program's results, and the build speaks only if it fails.
quietly() {
  local log
  log=$("$@" 2>&1) || { echo "$log" && return 1; }
}

make_target() {
  install_missing
  if [[ ! -f $build/cmake_install.cmake || -n ${HYPERPLANE_CMAKE:-} ]]; then
    # shellcheck disable=SC2086 # the options are words
    quietly cmake -S "$root" -B "$build" ${HYPERPLANE_CMAKE:-}
  fi
  [[ -e $build/$2 ]] || echo "Building $1 in $build"
  quietly cmake --build "$build" --parallel "$jobs" --target "$1"
} >&2 </dev/null

if (($# == 0)); then
  make_target example_iris examples/example_iris
  exec "$build/examples/example_iris"
elif [[ $1 == test ]]; then
  make_target all tests/fitting_tests
  exec ctest --test-dir "$build" --output-on-failure --no-tests=error "${@:2}"
else
  make_target hyperplane_cli hyperplane
  exec "$build/hyperplane" "$@"
fi
