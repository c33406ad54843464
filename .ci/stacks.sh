#!/usr/bin/env bash
set -euo pipefail

all=(gcc clang openmpi5 mpich spack)

usage() {
    cat <<END
Usage: .ci/stacks.sh [STACK...]

Builds and tests knitsim with other compilers and libraries. The default is every stack.

  gcc       The system's libraries: how they are found, unsafe maths and C++
  clang     The system's libraries: the parallel tests, unsafe maths and C++
  openmpi5  conda-forge's Open MPI 5, parallel HDF5 2 and METIS 5.2: the parallel tests and C++
  mpich     conda-forge's MPICH and parallel HDF5: the same
  spack     The Spack recipe on Python 3.6

KNITSIM_STACKS is the folder that keeps their environments and builds (default: build/stacks).
END
}

cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=jobs/prepare.sh
source jobs/prepare.sh
stacks=$(realpath -m "${KNITSIM_STACKS:-$build/stacks}")
export KNITSIM_CI=1

# use_conda PACKAGE...: installs them unless they are there, and puts them first on the PATH
use_conda() {
    prefix=$stacks/$stack/env
    if [[ $(cat "$prefix/requested" 2>/dev/null) != "$*" ]]; then
        command -v micromamba >/dev/null || fail "the stack $stack needs micromamba on the PATH," \
            "to install $* from conda-forge. Install it, or name other stacks."
        rm -rf "$prefix"
        micromamba create --quiet --yes --prefix "$prefix" \
            --override-channels --channel conda-forge "$@" >&2
        echo "$*" >"$prefix/requested"
    fi
    export PATH=$prefix/bin:$PATH
}

# build_stack "TARGET..." [CMAKE_OPTION...]
build_stack() {
    local targets
    read -ra targets <<<"knitsim knitsim_shared manual $1"
    # CMake refuses a build folder that another checkout made.
    grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$KNITSIM_BUILD/CMakeCache.txt" ||
        rm -rf "$KNITSIM_BUILD"
    configure "$KNITSIM_BUILD" -DKNITSIM_WERROR=ON -DKNITSIM_TESTS=ON "${@:2}"
    compile "$KNITSIM_BUILD" "${targets[@]}"
}

end_to_end() {
    "$python" -m pytest --quiet --numprocesses=auto --maxprocesses=4 "$@"
}

parallel_tests() {
    ctest --test-dir "$KNITSIM_BUILD" --parallel "$(nproc)" --output-on-failure \
        --no-tests=error --tests-regex _mpi
    end_to_end tests/cli/test_{same_bits,restart,disk_faults}.py tests/stacks/test_installed.py
}

# refuse_two_mpis CMAKE_OPTION...
refuse_two_mpis() {
    local folder said=''
    folder=$(mktemp -d)
    said=$(configure "$folder" "$@" 2>&1) && said="It was accepted."
    rm -rf "$folder"
    [[ $said == *"built with another MPI"* ]] || fail "two MPIs were not refused: $said"
}

# conda_stack PACKAGE...
conda_stack() {
    local system_mpicc
    system_mpicc=$(command -v mpicc)
    use_conda "$@" libiconv libpng zlib
    # The wrappers would call conda's own compiler.
    export OMPI_CC=cc MPICH_CC=cc
    refuse_two_mpis -DHDF5_ROOT="$prefix" -DMPI_C_COMPILER="$system_mpicc"
    build_stack parallel_tests -DHDF5_ROOT="$prefix" -DCMAKE_PREFIX_PATH="$prefix"
    [[ $(ldd "$KNITSIM_BUILD/knitsim" | grep -E '^\slib(mpi|hdf5)' | grep -cF "=> $prefix/") == 2 ]] ||
        fail "$KNITSIM_BUILD/knitsim does not load the MPI and HDF5 of $prefix"
    parallel_tests
    end_to_end tests/cli/test_local_job.py
}

stack_gcc() {
    build_stack "" -DCMAKE_C_COMPILER=gcc
    end_to_end -m '' tests/stacks/test_{libraries,unsafe_maths,installed}.py
}

stack_clang() {
    install_packages clang
    export CXX=clang++
    build_stack all -DCMAKE_C_COMPILER=clang
    parallel_tests
    end_to_end -m '' tests/stacks/test_unsafe_maths.py
}

stack_openmpi5() {
    conda_stack openmpi=5 'hdf5=2.*=mpi_openmpi*' metis=5.2
}

stack_mpich() {
    conda_stack 'mpich>=4.3' 'hdf5=*=mpi_mpich*'
}

stack_spack() {
    use_conda python=3.6
    "$python" -m pytest --quiet -m '' tests/stacks/test_spack_recipe.py
}

(($#)) || set -- "${all[@]}"
for stack in "$@"; do
    [[ $stack != -h && $stack != --help ]] || { usage && exit; }
    [[ " ${all[*]} " == *" $stack "* ]] || fail "there is no stack $stack. Choose from: ${all[*]}"
done
install_packages "${build_packages[@]}" g++ libcmocka-dev python3-venv
prepare_python tests/requirements.txt
python=$(command -v "$python")
for stack in "$@"; do
    SECONDS=0
    echo "== stack $stack"
    (KNITSIM_BUILD=$stacks/$stack/build "stack_$stack")
    echo "== stack $stack passed in $SECONDS s"
done
