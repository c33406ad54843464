# Each command_NAME.c defines `const cli_command cli_command_NAME`; the table of them is generated.
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
set(command_table "")
foreach(source ${cli_sources})
  if(source MATCHES "/command_([a-z_]+)\\.c$")
    string(APPEND command_declarations "extern const cli_command cli_command_${CMAKE_MATCH_1};\n")
    string(APPEND command_table "&cli_command_${CMAKE_MATCH_1}, ")
  endif()
endforeach()
file(CONFIGURE OUTPUT commands.c @ONLY CONTENT [[
#include "cli/cli.h"

@command_declarations@
const cli_command *const cli_commands[] = {@command_table@NULL};
]])

add_executable(knitsim ${cli_sources} ${CMAKE_CURRENT_BINARY_DIR}/commands.c)
target_link_libraries(knitsim PRIVATE knitsim_library)
set_target_properties(knitsim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
