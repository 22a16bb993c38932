# The hardware profiles that ship are compiled in, as {"name", "text"} pairs.
set(profiles "")
foreach(name cpu ampt-ga a100 rtx4080 trainium)
  file(READ hardware/${name}.toml text)
  string(APPEND profiles "{\"${name}\", R\"toml(${text})toml\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS hardware/${name}.toml)
endforeach()
file(CONFIGURE OUTPUT hardware_profiles.inc CONTENT "@profiles@" @ONLY)

add_library(
  mixtune_ga STATIC
  check_model.cpp
  classic.cpp
  contributions.cpp
  cost.cpp
  error_model.cpp
  error_sum.cpp
  expert_starts.cpp
  explain.cpp
  genome.cpp
  gpu_weights.cpp
  groups.cpp
  hardware.cpp
  hazards/cancellation.cpp
  hazards/dataflow.cpp
  hazards/domains.cpp
  hazards/extremes.cpp
  hazards/filters.cpp
  hazards/hazard.cpp
  hazards/instruments.cpp
  hazards/integers.cpp
  hazards/random.cpp
  hazards/safeguards.cpp
  hazards/sums.cpp
  hazards/tolerances.cpp
  hazards/untested.cpp
  history.cpp
  packing.cpp
  pin_gains.cpp
  population.cpp
  ranges.cpp
  refit.cpp
  repair.cpp
  light_safeguards.cpp
  restore.cpp
  roles.cpp
  sampled_time.cpp
  scorer.cpp
  search.cpp
  sensitivity.cpp
  strategies/ampt_ga.cpp
  strategies/delta.cpp
  strategies/exhaustive.cpp
  strategies/ga.cpp
  strategies/ga_unfiltered.cpp
  strategies/reinforce.cpp
  trim.cpp
  verdict.cpp
  wide_reasons.cpp
  widening.cpp)
target_include_directories(mixtune_ga PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mixtune_ga PUBLIC mixtune_model PRIVATE tomlplusplus::tomlplusplus Boost::headers)

# These run for every vector that is scored.
set_source_files_properties(check_model.cpp cost.cpp error_sum.cpp refit.cpp scorer.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:>:-O3>)
