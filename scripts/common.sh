# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the project.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

is_installed() {
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "This needs root, and sudo is missing. Run it as root, then try again: $*" >&2
    return 1
  fi
}

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. Make sure that you have: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing: ${missing[*]}"
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Puts a package's programs on the path without installing it, which would start a server that all the network can reach.
unpack_package() {
  local directory=$PWD/build/packages/$1
  PATH=$directory/usr/bin:$PATH
  if command -v "$1" >/dev/null || ! command -v apt-get >/dev/null; then return; fi
  echo "Unpacking $1 into $directory"
  mkdir -p "$directory"
  as_root apt-get update -qq
  (cd "$directory" && apt-get download -qq "$1" && dpkg-deb --extract "$1"_*.deb . && rm "$1"_*.deb)
}

# Debian 12's default Boost is too old, so it needs the package of a later one.
boost_package() {
  if grep -qx 'VERSION_CODENAME=bookworm' /etc/os-release; then echo libboost1.81-dev; else echo libboost-dev; fi
}

# Debian 12's own GCC and CMake are too old, so those are the user's to provide.
# GCC uses make to optimise in parallel at link time.
install_build_packages() {
  install_packages libc6-dev binutils make ninja-build pkgconf "$(boost_package)" libyaml-cpp-dev libmurmurhash-dev \
    libxxhash-dev libmd-dev libc-ares-dev libssl-dev libcli11-dev libfmt-dev libspdlog-dev nlohmann-json3-dev "$@"
}

# configure DIRECTORY [CMAKE OPTION...]. Warnings are errors in CI.
configure() {
  local directory=$1
  shift
  cmake -S . -B "$directory" -G Ninja --log-level=WARNING -DMCRING_WERROR="${CI:-OFF}" "$@" >/dev/null
}

# The same for Clang, which is pointed at the library of the GCC on the path and not that of Debian's.
configure_for_clang() {
  configure "$@" -DMCRING_TESTS=ON -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_COMPILER=clang++-22 \
    "-DCMAKE_CXX_FLAGS=--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")"
}

# One build serves both the sanitized tests and the fuzzers. Only Clang has libFuzzer.
configure_sanitized() {
  install_build_packages catch2 clang-22 libclang-rt-22-dev
  configure_for_clang build-sanitize "-DCMAKE_CXX_FLAGS_DEBUG=-O1 -gline-tables-only" \
    -DMCRING_SANITIZE=address,undefined,fuzzer-no-link
}

# compile DIRECTORY [CMAKE BUILD OPTION...]
compile() {
  cmake --build "$@" --parallel "$(nproc)"
}
