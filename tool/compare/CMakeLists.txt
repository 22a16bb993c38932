add_library(
  mixtune_compare STATIC
  array_names.cpp dataset_stream.cpp form.cpp fortran_records.cpp globs.cpp reader_process.cpp
  binary_stream.cpp blockers.cpp check.cpp comparison.cpp judge.cpp labels.cpp lines.cpp match_stream.cpp
  non_finite.cpp notation.cpp reference.cpp source.cpp survey.cpp table.cpp tally.cpp text_stream.cpp loose_lines.cpp
  digits.cpp left_out.cpp lockstep.cpp unnamed_files.cpp
  tokens.cpp unchecked.cpp variation.cpp ensemble.cpp equivalence.cpp)
target_link_libraries(mixtune_compare PUBLIC mixtune_system PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::magic)

# It touches every byte of a result.
target_compile_options(mixtune_compare PRIVATE -O2)
set_target_properties(mixtune_compare PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
