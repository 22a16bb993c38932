add_executable(mixtune-analyze)
mixtune_sources(mixtune-analyze ../analyze . ../validate ../validate/memory)
# The parts of the analyzer are a translation unit each.
foreach(part source walk link configurations)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../analyze/${part}/*.cpp)
  target_sources(mixtune-analyze PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${part})
endforeach()
set_source_files_properties(main.cpp PROPERTIES UNITY_GROUP analyze)
target_include_directories(mixtune-analyze SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(mixtune-analyze PRIVATE mixtune_dataflow mixtune_declared_patch clang-cpp LLVM)
# gcc reports these inside Clang's inline functions, system headers or not.
target_compile_options(mixtune-analyze PRIVATE -Wno-nonnull $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
