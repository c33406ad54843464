# Finds the libraries, names all that are missing at once, and gathers them in knitsim_dependencies.
include(CheckCSourceCompiles)
include(CMakePushCheckState)

find_package(MPI QUIET COMPONENTS C)
find_package(PNG QUIET)
find_path(YAML_INCLUDE_DIR yaml.h)
find_library(YAML_LIBRARY yaml)
find_path(METIS_INCLUDE_DIR metis.h)
find_library(METIS_LIBRARY metis)
find_library(CMOCKA_LIBRARY cmocka)
include(${CMAKE_CURRENT_LIST_DIR}/hdf5.cmake)

set(missing "")
if(NOT MPI_C_FOUND)
  string(APPEND missing "  MPI (libopenmpi-dev, openmpi-bin)\n")
endif()
if(NOT HDF5_FOUND)
  string(APPEND missing "  HDF5 (libhdf5-openmpi-dev)\n")
endif()
if(NOT PNG_FOUND)
  string(APPEND missing "  libpng (libpng-dev)\n")
endif()
if(NOT YAML_INCLUDE_DIR OR NOT YAML_LIBRARY)
  string(APPEND missing "  libyaml (libyaml-dev)\n")
endif()
if(NOT METIS_INCLUDE_DIR OR NOT METIS_LIBRARY)
  string(APPEND missing "  METIS (libmetis-dev)\n")
endif()
if(KNITSIM_TESTS AND NOT CMOCKA_LIBRARY)
  string(APPEND missing "  cmocka (libcmocka-dev), unless -DKNITSIM_TESTS=OFF\n")
endif()
if(missing)
  message(FATAL_ERROR "These are missing (with their Debian packages):\n${missing}"
          "Install them, load their modules, or add their prefixes to CMAKE_PREFIX_PATH.")
endif()

set(dependency_headers ${HDF5_C_INCLUDE_DIRS} ${YAML_INCLUDE_DIR} ${METIS_INCLUDE_DIR})
set(dependency_libraries MPI::MPI_C ${HDF5_C_LIBRARIES} PNG::PNG ${YAML_LIBRARY} ${METIS_LIBRARY})

# Adds the library NAME, from beside the others, if SYMBOL does not link without it. The test sees
# the headers that the build will see, which CMake's own FindIconv does not.
function(add_library_if_needed name symbol header)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${dependency_headers})
  set(CMAKE_REQUIRED_LIBRARIES ${dependency_libraries} m)
  unset(links CACHE)
  check_c_source_compiles("#include <${header}>
    void (*volatile function)(void) = (void (*)(void))${symbol};
    int main(void) { return !function; }" links)
  if(NOT links)
    string(TOUPPER ${name}_LIBRARY library)
    set(beside ${dependency_headers} ${MPI_C_INCLUDE_DIRS} ${PNG_INCLUDE_DIRS})
    list(TRANSFORM beside APPEND /..)
    find_library(${library} ${name} HINTS ${beside} PATH_SUFFIXES lib lib64)
    if(NOT ${library})
      message(FATAL_ERROR "${symbol} does not link by itself, and there is no lib${name}. "
              "Add its prefix to CMAKE_PREFIX_PATH, or set ${library} to the file.")
    endif()
    set(dependency_libraries ${dependency_libraries} ${${library}} PARENT_SCOPE)
  endif()
  unset(links CACHE)
  cmake_pop_check_state()
endfunction()

# METIS 5.2 leaves GKlib to its caller. GNU's iconv.h, in any prefix, renames libc's functions.
add_library_if_needed(GKlib METIS_PartGraphRecursive metis.h)
add_library_if_needed(iconv iconv_open iconv.h)

# HDF5's own target would pass on the _GNU_SOURCE and _POSIX_C_SOURCE that it was built with.
if(TARGET "${HDF5_C_LIBRARIES}")
  list(TRANSFORM dependency_libraries REPLACE "^${HDF5_C_LIBRARIES}$" "$<LINK_ONLY:\\0>"
       OUTPUT_VARIABLE linked)
else()
  set(linked ${dependency_libraries})
endif()
add_library(knitsim_dependencies INTERFACE)
target_include_directories(knitsim_dependencies SYSTEM INTERFACE ${dependency_headers})
target_link_libraries(knitsim_dependencies INTERFACE ${linked} m)

# METIS's index width is a line in its header, which nothing ties to the library.
if(NOT CMAKE_CROSSCOMPILING)
  try_run(METIS_WIDTH_STATUS METIS_WIDTH_BUILT ${PROJECT_BINARY_DIR} ${probes}/metis_width.c
          CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${dependency_headers}"
          LINK_LIBRARIES ${dependency_libraries} m)
  if(METIS_WIDTH_BUILT AND METIS_WIDTH_STATUS EQUAL 2)
    message(FATAL_ERROR "${METIS_LIBRARY} was built with another IDXTYPEWIDTH than "
            "${METIS_INCLUDE_DIR}/metis.h has. Set METIS_LIBRARY and METIS_INCLUDE_DIR to one METIS.")
  endif()
endif()
