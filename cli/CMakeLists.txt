file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(rowcol_command ${sources})
set_target_properties(rowcol_command PROPERTIES OUTPUT_NAME rowcol)
target_link_libraries(rowcol_command PRIVATE rowcol::io CLI11::CLI11 fmt::fmt)
