mixtune_test(report_test SOURCES report_test.cpp sample_outcome.cpp LIBRARIES mixtune_report nlohmann_json::nlohmann_json)
set_target_properties(report_test PROPERTIES UNITY_BUILD ON)

add_executable(write_sample_reports sample_outcome.cpp write_sample_reports.cpp)
target_compile_options(write_sample_reports PRIVATE -O0)
target_link_libraries(write_sample_reports PRIVATE mixtune_report mixtune_rewrite)
set_target_properties(write_sample_reports PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# The tests of a file share one browser, so each file is one test to CTest.
function(page_test name)
  add_test(NAME Page.${name} COMMAND ${MIXTUNE_PYTHON} -B -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/page)
  set_tests_properties(Page.${name} PROPERTIES ENVIRONMENT MIXTUNE_BUILD_DIR=${PROJECT_BINARY_DIR}
                                               SKIP_REGULAR_EXPRESSION "Chromium's driver is not installed")
endfunction()
page_test(samples)
if(MIXTUNE_WITH_CLANG)
  page_test(programs)
  page_test(project)
endif()
