# The shared library, the manual page, `cmake --install` and the CPack packages.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Nothing calls the processor check, so the linker must be told to take it.
target_link_options(knitsim PRIVATE LINKER:-u,ks_require_processor)

# The shared library reuses the static one's objects, and exports what the public headers declare.
file(GLOB public_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/knitsim/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(public_functions "")
foreach(header ${public_headers})
  file(READ ${header} text)
  string(REGEX MATCHALL "ks_[a-z0-9_]+\\(" declared "${text}")
  string(APPEND public_functions ${declared})
endforeach()
string(REPLACE "(" "; " public_functions "${public_functions}")
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${exports} CONTENT "{ global: ${public_functions}local: *; };\n")

add_library(knitsim_shared SHARED $<TARGET_OBJECTS:knitsim_library>)
target_link_libraries(knitsim_shared PUBLIC MPI::MPI_C PRIVATE knitsim_library)
target_link_options(knitsim_shared PRIVATE LINKER:--version-script=${exports})
target_include_directories(knitsim_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# In C++, mpi.h would bring in MPI's old C++ bindings, which need a library of their own.
set(no_mpi_bindings OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_compile_definitions(knitsim_shared INTERFACE ${no_mpi_bindings})
set_target_properties(knitsim_shared PROPERTIES OUTPUT_NAME knitsim EXPORT_NAME knitsim
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})

# Libraries that came from modules are then found without loading those modules again.
set_target_properties(knitsim knitsim_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

add_custom_command(OUTPUT knitsim.1 DEPENDS knitsim manual.cmake knitsim.1.in VERBATIM
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:knitsim> -DVERSION=${PROJECT_VERSION}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake)
add_custom_target(manual ALL DEPENDS knitsim.1)

# Installed files find each other by relative paths, so a prefix can be moved.
set(share ${CMAKE_INSTALL_DATADIR}/knitsim)
file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_cflags)
list(TRANSFORM no_mpi_bindings PREPEND -D)
string(JOIN " " mpi_cflags ${mpi_cflags} ${no_mpi_bindings})
# Without a run path, a program would load the system's MPI if that has the same name.
list(TRANSFORM our_mpi REPLACE "/[^/]*$" "" OUTPUT_VARIABLE mpi_run_path)
list(REMOVE_DUPLICATES mpi_run_path)
list(REMOVE_ITEM mpi_run_path ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES} "")
list(TRANSFORM mpi_run_path PREPEND -Wl,-rpath,)
string(JOIN " " mpi_libraries ${mpi_run_path} ${MPI_C_LIBRARIES})
configure_file(knitsim-config.cmake.in knitsim-config.cmake @ONLY)
configure_file(knitsim.pc.in knitsim.pc @ONLY)
configure_file(knitsim-post.sh knitsim-post @ONLY)
write_basic_package_version_file(knitsim-config-version.cmake COMPATIBILITY SameMajorVersion)

set(built ${CMAKE_CURRENT_BINARY_DIR})
set(project ${PROJECT_SOURCE_DIR})
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/knitsim)
set(no_litter REGEX "/(__pycache__|[^/]*\\.egg-info|postproc/build|example/build)$" EXCLUDE)
install(TARGETS knitsim)
install(TARGETS knitsim_shared EXPORT knitsim-targets)
install(EXPORT knitsim-targets NAMESPACE knitsim:: DESTINATION ${package})
install(FILES ${built}/knitsim-config.cmake ${built}/knitsim-config-version.cmake
  DESTINATION ${package})
install(FILES ${built}/knitsim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${built}/knitsim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(PROGRAMS ${built}/knitsim-post TYPE BIN)
install(DIRECTORY ${project}/include/knitsim TYPE INCLUDE)
install(DIRECTORY ${project}/inputs ${project}/postproc ${project}/docs/example
  DESTINATION ${share} ${no_litter})
file(GLOB slurm_scripts CONFIGURE_DEPENDS ${project}/jobs/*.sbatch)
install(PROGRAMS ${slurm_scripts} DESTINATION ${share}/jobs)
install(DIRECTORY ${project}/docs TYPE DOC ${no_litter})
install(FILES ${project}/README.md TYPE DOC OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "unspecified" CACHE STRING "The maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION "Predicts the relaxed shape and size of a knitted panel from its chart, \
yarn by\nyarn, on one core or many MPI ranks. With the C library and knitsim-post.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "python3-h5py, python3-matplotlib, python3-opencv, python3-yaml, libopenmpi-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "paraview, python3-paraview, xvfb")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME knitsim-${PROJECT_VERSION})
# The source archive takes these entries of the top level, and so nothing that a user left there.
set(CPACK_SOURCE_INSTALLED_DIRECTORIES "")
foreach(folder .ci docs include inputs jobs postproc src tests)
  list(APPEND CPACK_SOURCE_INSTALLED_DIRECTORIES ${project}/${folder} /${folder})
endforeach()
set(CPACK_SOURCE_IGNORE_FILES "/__pycache__(/|$)" "\\.egg-info(/|$)" "/(postproc|example)/build(/|$)")
configure_file(source-archive.cmake.in source-archive.cmake @ONLY)
set(CPACK_INSTALL_SCRIPTS ${built}/source-archive.cmake)
include(CPack)
