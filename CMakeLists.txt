cmake_minimum_required(VERSION 3.25)
project(mixtune VERSION 0.2.0 DESCRIPTION "Floating-point precision tuner" LANGUAGES C CXX)

option(MIXTUNE_WITH_CLANG "Build the analyzer and the profiler, which need LLVM and Clang" ON)
set(MIXTUNE_LLVM "19;20;21;22" CACHE STRING "The versions of LLVM to look for, in order")
option(MIXTUNE_BUILD_TESTS "Build the tests" OFF)
option(MIXTUNE_WERROR "Treat warnings as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Header.cmake)

add_subdirectory(passes/model)
add_subdirectory(passes/rewrite)
add_subdirectory(passes/profile)
add_subdirectory(ga)
add_subdirectory(runtime)
if(MIXTUNE_WITH_CLANG)
  add_subdirectory(passes/analyze)
endif()

add_subdirectory(tool)
include(cmake/Install.cmake)

if(MIXTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
