cmake_minimum_required(VERSION 3.25)
project(rowcol VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Matrix operations at full speed on GPU and CPU")

option(ROWCOL_TESTS "Build the tests and benchmarks" OFF)
option(ROWCOL_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/cuda.cmake)

find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwy REQUIRED IMPORTED_TARGET libhwy)

add_subdirectory(src)
add_subdirectory(cli)
include(cmake/install.cmake)

if(ROWCOL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
