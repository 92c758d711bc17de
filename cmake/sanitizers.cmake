# Instruments the host code of every target.

set(ROWCOL_SANITIZE "" CACHE STRING "What to pass to -fsanitize: address,undefined or thread")
if(NOT ROWCOL_SANITIZE)
  return()
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-O1;-g1;-fsanitize=${ROWCOL_SANITIZE};-fno-sanitize-recover=all>")
add_link_options(-fsanitize=${ROWCOL_SANITIZE})
# Indexing a string_view past its end often stays within the file, where no sanitizer sees it.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# All instruction sets share their source, and each costs minutes to instrument.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-march=haswell;-maes>")
endif()
add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
