cmake_minimum_required(VERSION 3.18)
project(knitsim VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Yarn-level relaxation of weft-knitted fabric")

option(KNITSIM_WERROR "Treat warnings as errors" OFF)
option(KNITSIM_TESTS "Build the tests" ON)
option(KNITSIM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
set(KNITSIM_SIMD auto CACHE STRING "Kernels: auto, avx2 or portable")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Small programs that test the compiler and the libraries. As .c.in, no glob of sources takes them.
set(probes ${PROJECT_BINARY_DIR}/probes)
foreach(probe arithmetic metis_width mpi)
  configure_file(src/packaging/probes/${probe}.c.in ${probes}/${probe}.c COPYONLY)
endforeach()
include(src/packaging/arithmetic.cmake)
include(src/packaging/dependencies.cmake)

# Wide values pass only between inlined functions, so their ABI does not matter.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    -Wno-psabi -fno-semantic-interposition
                    $<$<BOOL:${KNITSIM_WERROR}>:-Werror>)
add_compile_definitions(_XOPEN_SOURCE=700 KNITSIM_VERSION="${PROJECT_VERSION}")

if(KNITSIM_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  set(CMAKE_C_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(${sanitizers} -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

if(NOT KNITSIM_SIMD MATCHES "^(auto|avx2|portable)$")
  message(FATAL_ERROR "KNITSIM_SIMD is ${KNITSIM_SIMD}. Choose auto, avx2 or portable.")
endif()
if(KNITSIM_SIMD STREQUAL "auto")
  include(CheckCSourceRuns)
  check_c_source_runs(
    "int main(void) { return !(__builtin_cpu_supports(\"avx2\") && __builtin_cpu_supports(\"fma\")); }"
    HOST_HAS_AVX2)
endif()
if(KNITSIM_SIMD STREQUAL "avx2" OR (KNITSIM_SIMD STREQUAL "auto" AND HOST_HAS_AVX2))
  add_compile_options(-mavx2 -mfma)
  include(CheckCCompilerFlag)
  check_c_compiler_flag(-mavx512vl COMPILER_HAS_AVX512)
else()
  set(COMPILER_HAS_AVX512 FALSE)
endif()

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.c src/*/*/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(knitsim_library STATIC ${library_sources})
set_target_properties(knitsim_library PROPERTIES OUTPUT_NAME knitsim POSITION_INDEPENDENT_CODE ON)
target_include_directories(knitsim_library PUBLIC include src)
target_link_libraries(knitsim_library PUBLIC knitsim_dependencies)

# The error bar's constants are in the Python package, which must work without the solver.
set(error_bar_file postproc/knitsim_post/error_bar.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${error_bar_file})
file(STRINGS ${error_bar_file} error_bar REGEX "^[a-z]+: ")
list(TRANSFORM error_bar REPLACE "(.+): " "KNITSIM_\\1=")
list(TRANSFORM error_bar TOUPPER)
set_source_files_properties(src/case/error_bar.c PROPERTIES COMPILE_DEFINITIONS "${error_bar}")

# The contact kernels are compiled again with sixteen lanes, and one variant is chosen at run time.
function(add_kernel_variant name)
  add_library(kernels_${name} OBJECT src/yarn/contact_kernel.c src/yarn/search/marking.c)
  set_target_properties(kernels_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_definitions(kernels_${name} PRIVATE KS_VARIANT=${name} KS_BREADTH=16)
  target_compile_options(kernels_${name} PRIVATE ${ARGN})
  target_include_directories(kernels_${name} PRIVATE include src)
  target_include_directories(kernels_${name} SYSTEM PRIVATE ${YAML_INCLUDE_DIR})
  target_link_libraries(kernels_${name} PRIVATE MPI::MPI_C)
  target_sources(knitsim_library PRIVATE $<TARGET_OBJECTS:kernels_${name}>)
endfunction()
add_kernel_variant(paired)
if(COMPILER_HAS_AVX512)
  add_kernel_variant(avx512 -mavx512f -mavx512vl -mavx512dq)
  set_source_files_properties(src/yarn/search/contact_kernels.c
                              PROPERTIES COMPILE_DEFINITIONS KS_WITH_AVX512)
endif()

add_subdirectory(src/cli)
add_subdirectory(src/packaging)
if(KNITSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
