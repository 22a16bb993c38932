add_executable(mixtune-analyze
  main.cpp clang_options.cpp facts.cpp file_system.cpp frontend.cpp host_compiler.cpp nvcc.cpp
  link/addresses.cpp link/byte_copies.cpp link/count_values.cpp link/downcasts.cpp link/equality.cpp link/ids.cpp link/instantiate.cpp
  link/outside.cpp link/packing.cpp link/precautions.cpp link/shared_text.cpp link/sizes.cpp link/tie_chains.cpp
  link/link.cpp link/marks.cpp link/probes.cpp link/routines.cpp link/units.cpp link/value_flows.cpp link/views.cpp link/working_copies.cpp
  link/bits.cpp walk/aligned_sizes.cpp walk/stored_elements.cpp
  link/markers.cpp link/tolerances.cpp link/workspaces.cpp
  source/expression_limit.cpp source/configured_macros.cpp source/libraries.cpp
  source/collect.cpp source/preprocessor.cpp source/questions.cpp source/text.cpp source/traverse.cpp source/types.cpp
  walk/aliases.cpp walk/calls.cpp walk/casts.cpp walk/compute.cpp walk/constants.cpp walk/counts.cpp walk/cuda.cpp
  walk/declarations.cpp walk/escapes.cpp walk/functions.cpp walk/identity.cpp walk/initializers.cpp walk/io.cpp
  walk/library.cpp walk/library_templates.cpp walk/math.cpp walk/memory.cpp walk/mpi.cpp walk/overloads.cpp
  walk/packing.cpp walk/pitched.cpp walk/pointers.cpp walk/records.cpp walk/reuse.cpp walk/scope.cpp walk/sizes.cpp
  walk/skipped.cpp walk/spelling.cpp walk/statements.cpp walk/templates.cpp walk/unfollowed.cpp walk/values.cpp
  walk/accesses.cpp walk/byte_copies.cpp walk/definitions.cpp walk/extents.cpp walk/known_values.cpp walk/kokkos.cpp
  walk/marks.cpp walk/polynomial.cpp walk/probes.cpp walk/record_files.cpp walk/roles.cpp walk/routines.cpp walk/variable_uses.cpp walk/working_copies.cpp)
target_sources(mixtune-analyze PRIVATE
  ../validate/calls.cpp ../validate/compare.cpp ../validate/constants.cpp ../validate/patched_files.cpp ../validate/pointers.cpp
  ../validate/temporaries.cpp ../validate/uses.cpp ../validate/validate.cpp ../validate/version.cpp)
target_include_directories(mixtune-analyze SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_link_libraries(mixtune-analyze PRIVATE mixtune_declared_patch mixtune_model clang-cpp LLVM)
# gcc reports these inside Clang's inline functions, system headers or not.
target_compile_options(mixtune-analyze PRIVATE -Wno-nonnull $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# Clang's headers take far longer to compile than these files do, so each folder is one translation unit.
set_target_properties(mixtune-analyze PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources mixtune-analyze SOURCES)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP "analyze_${folder}")
endforeach()
