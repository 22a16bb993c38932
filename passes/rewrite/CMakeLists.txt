set(header ${PROJECT_SOURCE_DIR}/runtime/mixtune16.h)
file(READ ${header} text)
file(CONFIGURE OUTPUT mixtune16.inc CONTENT "R\"header(@text@)header\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})

add_library(mixtune_rewrite STATIC added_header.cpp clones.cpp configured_types.cpp edit.cpp helpers.cpp marks.cpp patch.cpp
                                   remarks.cpp rewrite.cpp site_text.cpp sites.cpp skipped.cpp switch.cpp templates.cpp
                                   words.cpp working_copies.cpp)
target_include_directories(mixtune_rewrite PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(mixtune_rewrite SYSTEM PRIVATE ${DTL_INCLUDE_DIR})
target_link_libraries(mixtune_rewrite PUBLIC mixtune_model)
# dtl 1.20 has an ill-formed member function that nothing calls. Clang 19 rejects it unless it is never parsed.
target_compile_options(
  mixtune_rewrite PRIVATE "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")
