# Finds an HDF5 that is serial, or built with the MPI that was found. One that the user names is
# taken or refused, never replaced. Sets HDF5_FOUND, HDF5_C_INCLUDE_DIRS and HDF5_C_LIBRARIES.

# The MPI libraries among the given files and those that they load: real paths, or bare names
# where the loader does not find them.
function(loaded_mpi result)
  set(loaded "")
  foreach(file ${ARGN})
    get_filename_component(file ${file} REALPATH)
    execute_process(COMMAND ldd ${file} OUTPUT_VARIABLE listing ERROR_QUIET)
    string(REGEX REPLACE "\t([^ ]+) => not found" " => \\1 (" listing "${listing}")
    string(REGEX MATCHALL "=> [^\n]+ \\(" paths "${listing}")
    list(TRANSFORM paths REPLACE "^=> (.*) \\($" "\\1")
    list(APPEND loaded ${file} ${paths})
  endforeach()
  list(FILTER loaded INCLUDE REGEX "(^|/)libmpi[a-z0-9_]*\\.so[0-9.]*$")
  set(libraries "")
  foreach(path ${loaded})
    if(IS_ABSOLUTE ${path})
      get_filename_component(path ${path} REALPATH)
    endif()
    list(APPEND libraries ${path})
  endforeach()
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

# The MPI that the given libraries load, if it is not `our_mpi`. Names alone do not tell, since
# Open MPI 3, 4 and 5 are all libmpi.so.40.
function(foreign_mpi result)
  set(${result} "" PARENT_SCOPE)
  loaded_mpi(theirs ${ARGN})
  if(NOT our_mpi OR NOT theirs)
    return()
  endif()
  foreach(library ${theirs})
    string(FIND "${our_mpi}" "${library}" place)
    if(place GREATER -1)
      return()
    endif()
  endforeach()
  list(GET theirs 0 library)
  set(${result} ${library} PARENT_SCOPE)
endfunction()

# A view or a distribution's prefix holds links to elsewhere, so either form of the path will do.
function(lies_under result path root)
  set(${result} FALSE PARENT_SCOPE)
  foreach(form ABSOLUTE REALPATH)
    get_filename_component(whole "${path}" ${form})
    get_filename_component(start "${root}" ${form})
    string(FIND "${whole}" "${start}/" place)
    if(place EQUAL 0)
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# A compiler that is itself MPI's wrapper names no library, so ask a program that it has linked.
set(our_mpi "")
if(MPI_C_FOUND)
  set(mpi_probe ${probes}/mpi)
  try_compile(MPI_PROBE_BUILT ${PROJECT_BINARY_DIR} ${probes}/mpi.c
              LINK_LIBRARIES MPI::MPI_C COPY_FILE ${mpi_probe})
  loaded_mpi(our_mpi ${mpi_probe})
endif()

if(NOT HDF5_ROOT)
  set(HDF5_ROOT "$ENV{HDF5_ROOT}")
endif()
# FindHDF5 would keep what it cached under an earlier HDF5_ROOT.
if(HDF5_ROOT AND DEFINED KNITSIM_HDF5_ROOT AND NOT HDF5_ROOT STREQUAL KNITSIM_HDF5_ROOT)
  get_cmake_property(cached CACHE_VARIABLES)
  list(FILTER cached INCLUDE REGEX "^HDF5_(DIR$|C_|hdf5_|IS_PARALLEL$)")
  foreach(name ${cached})
    unset(${name} CACHE)
  endforeach()
endif()
set(KNITSIM_HDF5_ROOT "${HDF5_ROOT}" CACHE INTERNAL "HDF5_ROOT at the last search")

set(HDF5_PREFER_PARALLEL ON)
find_package(HDF5 QUIET COMPONENTS C)
set(hdf5_library ${HDF5_C_LIBRARIES})
if(TARGET "${HDF5_C_LIBRARIES}")
  set(hdf5_library ${HDF5_C_LIBRARY})
  set(HDF5_C_INCLUDE_DIRS ${HDF5_INCLUDE_DIRS})
endif()
list(FILTER hdf5_library INCLUDE REGEX "hdf5[^/]*$")
if(NOT HDF5_FOUND)
  set(hdf5_library "")
elseif(hdf5_library)
  list(GET hdf5_library 0 hdf5_library)
endif()

if(HDF5_ROOT AND NOT HDF5_FOUND)
  message(FATAL_ERROR "There is no HDF5 under HDF5_ROOT, ${HDF5_ROOT}. "
          "Set it to the prefix that holds include/hdf5.h.")
elseif(HDF5_ROOT AND hdf5_library)
  lies_under(as_asked "${hdf5_library}" "${HDF5_ROOT}")
  if(NOT as_asked)
    message(FATAL_ERROR "HDF5_ROOT is ${HDF5_ROOT}, but the search gave ${hdf5_library}. "
            "Correct HDF5_ROOT or HDF5_DIR, in a new build folder.")
  endif()
elseif(HDF5_ROOT)
  # The compiler links an HDF5 unasked, as h5cc and Cray's wrappers do. Name the one that is meant.
  find_path(HDF5_C_ROOT_HEADERS hdf5.h PATHS ${HDF5_ROOT}/include NO_DEFAULT_PATH REQUIRED)
  find_library(HDF5_C_ROOT_LIBRARY hdf5 PATHS ${HDF5_ROOT} PATH_SUFFIXES lib lib64
               NO_DEFAULT_PATH REQUIRED)
  set(HDF5_C_INCLUDE_DIRS ${HDF5_C_ROOT_HEADERS})
  foreach(name HDF5_C_LIBRARIES hdf5_library)
    set(${name} ${HDF5_C_ROOT_LIBRARY})
  endforeach()
endif()

foreign_mpi(other_mpi ${hdf5_library})
# A distribution has an HDF5 for each MPI. And FindHDF5 asks the h5pcc script, which fails in a
# folder with a space in its path.
if(NOT HDF5_ROOT AND NOT HDF5_DIR AND (other_mpi OR NOT HDF5_FOUND))
  find_package(PkgConfig QUIET)
  foreach(module hdf5-mpi hdf5-openmpi hdf5-mpich hdf5-serial hdf5)
    if(PKG_CONFIG_FOUND)
      pkg_check_modules(${module} QUIET ${module})
    endif()
    foreign_mpi(clash ${${module}_LINK_LIBRARIES})
    if(${module}_FOUND AND NOT clash)
      set(HDF5_C_INCLUDE_DIRS ${${module}_INCLUDE_DIRS})
      set(HDF5_C_LIBRARIES ${${module}_LINK_LIBRARIES})
      set(HDF5_FOUND TRUE)
      set(other_mpi "")
      break()
    endif()
  endforeach()
endif()

if(other_mpi)
  list(GET our_mpi 0 found_mpi)
  message(FATAL_ERROR "HDF5 was built with another MPI than the one found, and a program cannot "
          "hold two.\n  HDF5:      ${hdf5_library}\n  Its MPI:   ${other_mpi}\n"
          "  MPI found: ${found_mpi}\n"
          "Set HDF5_ROOT to an HDF5 that is serial or built with the MPI found. Or, in a new build "
          "folder, set MPI_C_COMPILER to the mpicc of HDF5's own.")
endif()
