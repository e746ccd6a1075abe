# shellcheck shell=bash
# Functions that install conda-forge environments under .toolchain/. Source this file.
# They print to standard error only, so a caller's standard output stays its own.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
toolchain=${CONFORM_TOOLCHAIN:-$root/.toolchain}

# Installs py-rattler, a conda installer that is a Python package, in $toolchain/rattler.
ensure_rattler() {
  local folder=$toolchain/rattler requirements=$root/scripts/packaging/requirements.txt python=python3
  cmp -s "$requirements" "$folder/requirements.txt" && return
  rm -rf "$folder"
  if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null; then
    echo "conform: put Python 3.10 or newer, micromamba, mamba or conda on the PATH" >&2
    return 2
  fi
  if ! python3 -m pip --version &>/dev/null; then
    python=$folder/venv/bin/python
    if ! python3 -m venv "$folder/venv" &>/dev/null; then
      echo "conform: this Python has neither pip nor venv; on Debian or Ubuntu, install python3-pip" >&2
      return 2
    fi
  fi
  PIP_USER=0 PIP_REQUIRE_VIRTUALENV=0 PIP_ROOT_USER_ACTION=ignore "$python" -m pip install --quiet \
    --disable-pip-version-check --no-compile --target "$folder" --requirement "$requirements" >&2 &&
    cp "$requirements" "$folder/requirements.txt"
}

# create_environment PREFIX PACKAGE...: prefers a conda tool, which knows its user's mirrors.
create_environment() {
  local installer
  if installer=$(type -P micromamba || type -P mamba || type -P conda); then
    "$installer" create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
  else
    ensure_rattler &&
      PYTHONPATH=$toolchain/rattler python3 "$root/scripts/packaging/create_environment.py" "$@"
  fi
}

# ensure_environment NAME PACKAGE...: installs the packages in $toolchain/NAME unless they are there.
ensure_environment() {
  local prefix=$toolchain/$1
  shift
  if [[ -f $prefix/packages.txt && $(<"$prefix/packages.txt") == "$*" ]]; then
    return
  fi
  echo "conform: installing $* in $prefix" >&2
  rm -rf "$prefix"
  create_environment "$prefix" "$@" >&2 || return 2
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

# Brings the fully optimised build, which the packages hold, up to date in build-release.
ensure_release_build() {
  ensure_build "$root/build-release" conform -DCMAKE_BUILD_TYPE=Release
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

# Installs what the tests need, and exports the variables by which they find it.
ensure_test_tools() {
  ensure_virtualenv tests "$root/harness/tests/requirements.txt" || return
  ensure_environment node nodejs=22 || return
  export PATH=$toolchain/node/bin:$PATH CONFORM_TOOLCHAIN=$toolchain
  export CONFORM_SHARED=${CONFORM_SHARED:-$root/../shared}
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
