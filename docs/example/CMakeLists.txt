cmake_minimum_required(VERSION 3.18)
project(relax LANGUAGES C)

find_package(knitsim REQUIRED)
add_executable(relax relax.c)
target_link_libraries(relax PRIVATE knitsim::knitsim)
