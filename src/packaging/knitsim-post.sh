#!/bin/sh
# Runs the copy of knitsim-post that was installed with knitsim, in the first Python that has its
# dependencies. Debian's modules belong to /usr/bin/python3, which may not be first on the PATH.
package=$(dirname "$(readlink -f "$0")")/@bin_to_data@/knitsim/postproc
probe='import importlib.util as u, sys
sys.exit(sys.version_info < (3, 10) or not all(map(u.find_spec, "cv2 h5py matplotlib yaml".split())))'
start='import sys
sys.path[0] = sys.argv.pop(1)
from knitsim_post.cli import main
sys.exit(main())'

for python in python3 /usr/bin/python3; do
    if "$python" -c "$probe" 2>/dev/null; then
        exec "$python" -B -c "$start" "$package" "$@"
    fi
done
cat >&2 <<END
knitsim-post: needs Python 3.10 or newer with h5py, Matplotlib, OpenCV and PyYAML. Run one of
  apt-get install python3-h5py python3-matplotlib python3-opencv python3-yaml
  pip install h5py matplotlib opencv-python-headless pyyaml
END
exit 2
