# The project guards its examples as a user would: each one that gains has a committed vector.
if(MIXTUNE_WITH_CLANG)
  file(GLOB vectors CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/precision.toml)
  foreach(vector ${vectors})
    cmake_path(GET vector PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    add_test(NAME Examples.${name} COMMAND mixtune check --vector precision.toml WORKING_DIRECTORY ${folder})
  endforeach()

  mixtune_test(example_test SOURCES formats_test.cpp tutorial_test.cpp LIBRARIES mixtune_config nlohmann_json::nlohmann_json)
endif()
