foreach(name mixtune16 probes)
  set(header ${PROJECT_SOURCE_DIR}/runtime/${name}.h)
  file(READ ${header} text)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"header(@text@)header\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endforeach()

add_library(mixtune_rewrite STATIC added_header.cpp clones.cpp configured_types.cpp edit.cpp helpers.cpp marks.cpp patch.cpp
                                   probes.cpp remarks.cpp rewrite.cpp site_text.cpp sites.cpp skipped.cpp switch.cpp templates.cpp
                                   words.cpp working_copies.cpp)
target_include_directories(mixtune_rewrite PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mixtune_rewrite PUBLIC mixtune_model PRIVATE PkgConfig::git2)
