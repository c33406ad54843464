cmake_minimum_required(VERSION 3.18)
set(LANGUAGE C CACHE STRING "C or CXX")
project(relax LANGUAGES ${LANGUAGE})

find_package(knitsim REQUIRED)
add_executable(relax relax.c)
set_source_files_properties(relax.c PROPERTIES LANGUAGE ${LANGUAGE})
target_link_libraries(relax PRIVATE knitsim::knitsim)
