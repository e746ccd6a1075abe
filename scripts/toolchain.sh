# shellcheck shell=bash
# Functions that install conda-forge environments under .toolchain/. Source this file.
# They print to standard error only, so a caller's standard output stays its own.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
toolchain=${CONFORM_TOOLCHAIN:-$root/.toolchain}

# Prints the path of micromamba, mamba or conda.
find_installer() {
  local name
  for name in micromamba mamba conda; do
    if command -v "$name"; then
      return
    fi
  done
  echo "conform: put micromamba, mamba or conda on PATH; micromamba needs no root: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html" >&2
  return 2
}

# ensure_environment NAME PACKAGE...: installs the packages in $toolchain/NAME unless they are there.
ensure_environment() {
  local prefix=$toolchain/$1 installer
  shift
  if [[ -f $prefix/packages.txt && $(<"$prefix/packages.txt") == "$*" ]]; then
    return
  fi
  installer=$(find_installer) || return
  echo "conform: installing $* in $prefix" >&2
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "$@" >&2 || return
  echo "$*" >"$prefix/packages.txt"
}

# Installs Python in $toolchain/python, for virtual environments to be made from.
ensure_python() {
  ensure_environment python python=3.12 pip
}

# ensure_build DIRECTORY TARGET [CMAKE_OPTION...]: brings TARGET up to date with the pinned toolchain.
ensure_build() {
  local directory=$1 target=$2 prefix=$toolchain/build packages log
  shift 2
  mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- //p' "$root/environment.yml")
  ensure_environment build "${packages[@]}" || return
  if [[ ! -f $directory/build.ninja || $prefix/packages.txt -nt $directory/CMakeCache.txt ]]; then
    echo "conform: building in $directory; the first time takes a few minutes" >&2
    if ! log=$("$prefix/bin/cmake" --fresh -S "$root" -B "$directory" -G Ninja \
      -DCMAKE_MAKE_PROGRAM="$prefix/bin/ninja" -DCMAKE_PREFIX_PATH="$prefix" \
      -DCMAKE_C_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-gcc" \
      -DCMAKE_CXX_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-g++" "$@" 2>&1); then
      echo "$log" >&2
      return 2
    fi
  fi
  if ! log=$("$prefix/bin/ninja" -C "$directory" -j "$(nproc)" "$target" 2>&1); then
    echo "$log" >&2
    return 2
  fi
}

# ensure_virtualenv NAME REQUIREMENTS_FILE: installs Python packages in $toolchain/NAME.
ensure_virtualenv() {
  local prefix=$toolchain/$1 python=$toolchain/python/bin/python
  ensure_python || return
  cmp -s "$2" "$prefix/requirements.txt" && return
  echo "conform: installing $2 in $prefix" >&2
  "$python" -m venv --clear --without-pip "$prefix" >&2 &&
    "$python" -m pip --python "$prefix/bin/python" install --quiet --disable-pip-version-check \
      --root-user-action ignore --requirement "$2" >&2 &&
    cp "$2" "$prefix/requirements.txt"
}

# ensure_node_packages NAME PACKAGE_FILE: installs a package.json's dependencies in $toolchain/NAME.
ensure_node_packages() {
  local prefix=$toolchain/$1
  ensure_environment node nodejs=22 || return
  cmp -s "$2" "$prefix/installed.json" && return
  echo "conform: installing $2 in $prefix" >&2
  rm -rf "$prefix" && mkdir -p "$prefix" && cp "$2" "$prefix/package.json" &&
    PATH=$toolchain/node/bin:$PATH npm install --prefix "$prefix" --ignore-scripts --no-audit \
      --no-fund --no-package-lock --loglevel error >&2 &&
    cp "$2" "$prefix/installed.json"
}
