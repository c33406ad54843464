find_library(CMOCKA_LIBRARY cmocka REQUIRED)

set(mpi_test_environment
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_pml=ob1
  OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_ess_singleton_isolated=1)

# unit/test_NAME.c runs alone; unit/test_NAME_mpi.c runs on three ranks as well.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} knitsim_library ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${mpi_test_environment}")
  if(name MATCHES "_mpi$")
    add_test(NAME ${name}_3 COMMAND ${MPIEXEC_EXECUTABLE} -n 3 $<TARGET_FILE:${name}>)
    set_tests_properties(${name}_3 PROPERTIES ENVIRONMENT "${mpi_test_environment}")
  endif()
endforeach()

# Programs that benchmarks, validation and fuzzing drive.
file(GLOB test_programs CONFIGURE_DEPENDS benchmark/*.c validation/*.c fuzz/*.c)
foreach(source ${test_programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} knitsim_library)
endforeach()
