# shellcheck shell=bash
# Installing and building, for jobs/local.sh, tests/run.sh and .ci/run to source.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${KNITSIM_BUILD:-$root/build}")

# shellcheck disable=SC2034
build_packages=(gcc libc6-dev make cmake pkg-config libopenmpi-dev openmpi-bin
    libhdf5-openmpi-dev libmetis-dev libyaml-dev libpng-dev)

fail() {
    printf '%s: %s\n' "$0" "$*" >&2
    exit 1
}

# Installs the Debian packages that are missing. Where it cannot, the build may still find them
# (as modules, say), and names what it does not.
install_packages() {
    command -v apt-get >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=300)
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may have all we need.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
        echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
}

require_programs() {
    local program missing=()
    for program in "$@"; do
        command -v "$program" >/dev/null || missing+=("$program")
    done
    ((${#missing[@]} == 0)) || fail "missing: ${missing[*]}. docs/install.md lists what is needed."
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    require_programs cmake "${CC:-cc}" mpirun
    cmake -S "$root" -B "$@" --log-level=WARNING >&2
}

# compile FOLDER [TARGET...]
compile() {
    local targets=("${@:2}")
    cmake --build "$1" --parallel "$(nproc)" --target "${targets[@]:-all}" >&2
}

# Sets $python to an interpreter that has the given requirements files: $KNITSIM_PYTHON as it is,
# or else that of a virtual environment in the build folder.
prepare_python() {
    python=${KNITSIM_PYTHON:-$build/venv/bin/python}
    [[ -z ${KNITSIM_PYTHON:-} ]] || return 0
    if [[ ! -x $build/venv/bin/pip ]]; then
        require_programs python3
        python3 -m venv "$build/venv" || fail "missing: Python's venv module."
    fi
    "$python" -m pip install --quiet --disable-pip-version-check "${@/#/--requirement=}" ||
        fail "could not install $*. Set KNITSIM_PYTHON to an interpreter that has them."
}
