from pathlib import Path

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Knitsim(CMakePackage):
    """Yarn-level relaxation of weft-knitted fabric, on one core or many MPI ranks."""

    # The repository that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    version("main", branch="main")

    variant("post", default=False, description="Install what knitsim-post needs")

    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("hdf5@1.10:")
    depends_on("iconv")
    depends_on("libpng")
    depends_on("libyaml")
    depends_on("metis@5")
    depends_on("mpi")
    depends_on("python@3.10:", type="run", when="+post")
    depends_on("py-h5py@3.6:", type="run", when="+post")
    depends_on("py-matplotlib@3.6:", type="run", when="+post")
    depends_on("py-pyyaml", type="run", when="+post")
    depends_on("opencv@4.6: +imgcodecs +imgproc +jpeg +png +python3", type="run", when="+post")

    conflicts("platform=darwin", msg="the build uses GNU linker options")

    def cmake_args(self) -> "list[str]":  # quoted, since Spack runs on Python 3.6
        # The target decides, since the node that builds may differ from those that run.
        wide = "avx2" in self.spec.target and "fma" in self.spec.target
        return [
            self.define("KNITSIM_SIMD", "avx2" if wide else "portable"),
            self.define("KNITSIM_TESTS", False),
        ]
