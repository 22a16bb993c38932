# The hardware profiles that ship are compiled in, as {"name", "text"} pairs.
set(profiles "")
foreach(name cpu ampt-ga a100 h100 rtx4080 trainium)
  file(READ predict/hardware/${name}.toml text)
  string(APPEND profiles "{\"${name}\", R\"toml(${text})toml\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS predict/hardware/${name}.toml)
endforeach()
file(CONFIGURE OUTPUT hardware_profiles.inc CONTENT "@profiles@" @ONLY)

mixtune_library(mixtune_predict predict)
target_link_libraries(mixtune_predict PUBLIC mixtune_dataflow PRIVATE tomlplusplus::tomlplusplus Boost::headers)
# These run for every vector that is scored.
set_source_files_properties(predict/cost.cpp predict/error_chain.cpp predict/error_model.cpp predict/refit.cpp
                            predict/scorer.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:>:-O3>)

mixtune_library(mixtune_ga . baselines explain polish widen)
target_link_libraries(mixtune_ga PUBLIC mixtune_predict PRIVATE Boost::headers)
