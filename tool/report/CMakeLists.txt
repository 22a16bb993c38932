# Joins the page's files into page.cpp. CMake runs again when one of them changes.
function(embed_page)
  set(scripts elements.js figures.js view.js variables.js verdict.js source.js patch.js trials.js charts.js graph.js
              vector.js main.js)
  foreach(name report.html report.css ${scripts})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
    file(READ page/${name} text_of_${name})
  endforeach()
  foreach(name ${scripts})
    string(APPEND script "${text_of_${name}}\n")
  endforeach()
  string(REPLACE "@style@" "${text_of_report.css}" page "${text_of_report.html}")
  string(REPLACE "@script@" "${script}" page "${page}")
  string(REGEX MATCH "^(.*)@data@(.*)$" page "${page}")
  set(before_data "${CMAKE_MATCH_1}")
  set(after_data "${CMAKE_MATCH_2}")
  configure_file(page.cpp.in page.cpp @ONLY)
endfunction()
embed_page()

add_library(
  mixtune_report STATIC
  choices.cpp conditions.cpp csv_report.cpp error_budget.cpp group_graph.cpp html_report.cpp json_report.cpp
  markdown_report.cpp merged_ids.cpp output_folder.cpp precision_file.cpp reports.cpp rows.cpp source_marks.cpp
  stored_outcome.cpp summary.cpp text.cpp trial_commands.cpp basis.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
target_link_libraries(mixtune_report PUBLIC mixtune_config PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
set_target_properties(mixtune_report PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
