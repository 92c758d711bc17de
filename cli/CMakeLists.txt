# The report's templates, style sheet and script become constants.
set(constants "")
foreach(name page.html.mustache plot.html.mustache shares.html.mustache page.css page.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS spectral/report/${name})
  file(READ spectral/report/${name} text)
  string(MAKE_C_IDENTIFIER ${name} constant)
  string(APPEND constants "inline constexpr char ${constant}[] = R\"file(${text})file\";\n")
endforeach()
# The page's security policy lets only the script with this hash run. `text` is that script as the compiler reads it.
string(REPLACE "\r\n" "\n" text "${text}")
string(SHA256 hash "${text}")
string(REGEX REPLACE "(..)" "\\\\x\\1" hash ${hash})
string(APPEND constants "inline constexpr char script_hash[] = \"${hash}\";\n")
file(CONFIGURE OUTPUT embedded/report_files.hpp @ONLY CONTENT "#pragma once\nnamespace report_files {\n@constants@}\n")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
# These handle little text, and optimising their libraries would take several times as long as parsing them.
file(GLOB markup CONFIGURE_DEPENDS json.cpp spectral/report/*_markup.cpp)
list(REMOVE_ITEM sources ${markup})
rowcol_join(unoptimized markup.cpp ${markup})
set_source_files_properties(${unoptimized} PROPERTIES COMPILE_OPTIONS -O0)

add_executable(rowcol_command)
rowcol_add_unit(rowcol_command cli.cpp ${sources})
target_sources(rowcol_command PRIVATE ${unoptimized})
set_target_properties(rowcol_command PROPERTIES OUTPUT_NAME rowcol)
target_include_directories(rowcol_command PRIVATE .)
target_include_directories(rowcol_command SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR}/embedded ${mustache_INCLUDE_DIR} ${b64_INCLUDE_DIR})
target_link_libraries(rowcol_command PRIVATE
  rowcol::io CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json ${b64_LIBRARY})
