# A project of its own, since libFuzzer needs clang. Only the parsers are built; ROWCOL_LIBRARY has the rest.
cmake_minimum_required(VERSION 3.25)
project(rowcol_fuzz LANGUAGES CXX)

set(root ${PROJECT_SOURCE_DIR}/../..)
set(CMAKE_CXX_STANDARD 20)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

file(GLOB table_sources CONFIGURE_DEPENDS ${root}/src/io/table_*.cpp)
set(sources envi_header envi_layout envi_reader gzip image mtx_entries mtx_header mtx_reader npy pnm_reader text)
list(TRANSFORM sources REPLACE ".+" "${root}/src/io/\\0.cpp")
add_library(parsers STATIC harness.cpp ${sources} ${table_sources})
target_include_directories(parsers PUBLIC ${root}/include ${root}/src)
target_link_libraries(parsers PUBLIC ${ROWCOL_LIBRARY} fmt::fmt ZLIB::ZLIB)

foreach(target envi mtx npy pnm table)
  add_executable(fuzz_${target} ${target}.cpp)
  target_link_libraries(fuzz_${target} PRIVATE parsers)
endforeach()
