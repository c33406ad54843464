file(STRINGS mpi.env test_environment)
if(KNITSIM_SANITIZE)
  list(APPEND test_environment UBSAN_OPTIONS=print_stacktrace=1
       ASAN_OPTIONS=allocator_may_return_null=1)
endif()

# NAME.c becomes the program NAME, whose name is returned in `name`.
function(add_test_program source)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} knitsim_library ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  set(name ${name} PARENT_SCOPE)
endfunction()

function(add_labelled_test test label)
  add_test(NAME ${test} COMMAND ${ARGN})
  # Tests that start together must not share Open MPI's session folder, which each one removes.
  string(MD5 session ${CMAKE_CURRENT_BINARY_DIR}/${test})
  set_tests_properties(${test} PROPERTIES LABELS ${label} TIMEOUT 600
    ENVIRONMENT "${test_environment};OMPI_MCA_orte_top_session_dir=/tmp/ompi.${session}")
endfunction()

# unit/test_NAME.c runs alone; unit/test_NAME_mpi.c runs on three ranks as well.
# Those of the vectorised code are labelled `kernel`, to be repeated on the portable build.
add_custom_target(kernel_tests)
add_custom_target(parallel_tests)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  add_test_program(${source} ${CMOCKA_LIBRARY})
  set(label unit)
  if(name MATCHES "kernel|wide|force|yarn|box_pairs")
    set(label kernel)
    add_dependencies(kernel_tests ${name})
  endif()
  add_labelled_test(${name} ${label} ${name})
  if(name MATCHES "_mpi$")
    add_dependencies(parallel_tests ${name})
    add_labelled_test(${name}_3 ${label} ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:${name}>)
  endif()
endforeach()

# Without arguments, a fuzzer makes a short seeded run.
add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.c)
foreach(source ${fuzzers})
  add_test_program(${source})
  add_dependencies(fuzzers ${name})
  add_labelled_test(${name} fuzz ${name})
endforeach()

file(GLOB driven_programs CONFIGURE_DEPENDS benchmark/*.c validation/*.c ../docs/example/*.c)
foreach(source ${driven_programs})
  add_test_program(${source})
endforeach()
