mixtune_test(compare_test SOURCES equivalence_test.cpp text_test.cpp forms_test.cpp traced_test.cpp unchecked_test.cpp LIBRARIES mixtune_results)
set_target_properties(compare_test PROPERTIES UNITY_BUILD ON)

mixtune_test(result_files_test SOURCES datasets_test.cpp fortran_test.cpp globs_test.cpp vtk_test.cpp
             LIBRARIES mixtune_results Boost::boost PkgConfig::formats)
set_target_properties(result_files_test PROPERTIES UNITY_BUILD ON)
add_dependencies(result_files_test mixtune-read)
# A program looks for mixtune-read in the lib/ beside its own folder.
file(CREATE_LINK ../lib ${PROJECT_BINARY_DIR}/tests/lib SYMBOLIC)
