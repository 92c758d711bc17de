cmake_minimum_required(VERSION 3.25)
project(rowcol VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Matrix operations at full speed on GPU and CPU")

option(ROWCOL_TESTS "Build the tests and benchmarks" OFF)
option(ROWCOL_PYTHON "Build the Python extension" OFF)
option(ROWCOL_WERROR "Treat warnings as errors" OFF)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/sanitizers.cmake)
include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)

add_subdirectory(src)
add_subdirectory(cli)
if(ROWCOL_PYTHON)
  add_subdirectory(python)
endif()
if(NOT SKBUILD)
  include(cmake/install.cmake)
endif()

if(ROWCOL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
