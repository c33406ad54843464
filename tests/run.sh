#!/usr/bin/env bash
set -euo pipefail

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    cat <<END
Usage: tests/run.sh [PYTEST_OPTION...]

Installs what a Debian system lacks, builds knitsim, and runs the unit and end-to-end tests.
With options, such as \`-k export\` or \`-m long\`, it runs only the end-to-end tests they select.

  KNITSIM_BUILD   The build folder (default: build)
  KNITSIM_PYTHON  An interpreter that has tests/requirements.txt (default: one made in the build)
  KNITSIM_CI      If set, warnings are errors, and a test may not skip for want of a program
END
    exit
fi

# shellcheck source=jobs/prepare.sh
source "$(dirname "${BASH_SOURCE[0]}")/../jobs/prepare.sh"

install_packages "${build_packages[@]}" g++ libcmocka-dev python3-venv git file
configure "$build" -DKNITSIM_TESTS=ON ${KNITSIM_CI:+-DKNITSIM_WERROR=ON}
compile "$build"
prepare_python "$root/tests/requirements.txt"

status=0
if (($# == 0)); then
    (cd "$build" && ctest --parallel "$(nproc)" --output-on-failure --label-exclude fuzz) || status=1
fi
cd "$root"
KNITSIM_BUILD=$build "$python" -m pytest --quiet --durations=10 \
    --numprocesses=auto --maxprocesses=8 --dist=loadfile "$@" || status=1
exit $status
