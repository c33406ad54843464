# Keeps to IEEE 754 whatever CFLAGS and LDFLAGS say, and whatever the compiler does by default.

# A later flag cannot undo these: -Ofast links start-up code that flushes subnormals to zero, and
# Clang warns when the others are overridden.
string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
foreach(kind C EXE_LINKER SHARED_LINKER)
  foreach(flags CMAKE_${kind}_FLAGS CMAKE_${kind}_FLAGS_${configuration})
    string(REPLACE "-Ofast" "-O3" ${flags} " ${${flags}}")
    string(REGEX REPLACE " -(ffast-math|ffp-model=[a-z]+|mdaz-ftz)" "" ${flags} "${${flags}}")
  endforeach()
endforeach()

if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(strict_arithmetic -fno-fast-math -fno-unsafe-math-optimizations)
elseif(CMAKE_C_COMPILER_ID STREQUAL "IntelLLVM")
  set(strict_arithmetic -fp-model=precise -fno-fast-math)
else()
  # To Clang, -fno-unsafe-math-optimizations also means strict exceptions, which stop vectorising.
  set(strict_arithmetic -fno-fast-math)
endif()
add_link_options(${strict_arithmetic})
set(strict_compiling ${strict_arithmetic} -ffp-contract=off -fno-math-errno)
# Contraction would let a value's rounding depend on how its loop was unrolled.
add_compile_options(${strict_compiling})

# A wrapper round the compiler may add flags after these.
if(NOT CMAKE_CROSSCOMPILING)
  set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
  try_run(ARITHMETIC_STATUS ARITHMETIC_BUILT ${PROJECT_BINARY_DIR} ${probes}/arithmetic.c
          CMAKE_FLAGS -DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR}/src
          COMPILE_DEFINITIONS ${strict_compiling} LINK_OPTIONS ${strict_arithmetic} LINK_LIBRARIES m
          COMPILE_OUTPUT_VARIABLE compiler_output RUN_OUTPUT_VARIABLE fault)
  if(NOT ARITHMETIC_BUILT)
    message(FATAL_ERROR "The test of this compiler's arithmetic does not build:\n${compiler_output}")
  elseif(ARITHMETIC_STATUS EQUAL 2)
    message(FATAL_ERROR "Unsafe maths: ${CMAKE_C_COMPILER} ${fault}, in spite of knitsim's own "
            "flags. Take flags such as -Ofast and -ffast-math out of CC and its wrapper.")
  endif()
endif()
