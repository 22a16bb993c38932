# How the project's folders become targets.

# mixtune_sources(TARGET FOLDER...): adds the sources of these folders. Most of a small file's compile and lint time goes
# into the headers of the standard library or of Clang, so the files of a folder share one translation unit.
function(mixtune_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    string(REGEX MATCH "[a-z_]+" group "${folder}/top")
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# mixtune_library(TARGET FOLDER...)
function(mixtune_library target)
  add_library(${target} STATIC)
  mixtune_sources(${target} ${ARGN})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# mixtune_embed(NAME FILE): writes NAME.inc, which holds the file's text as a string literal.
function(mixtune_embed name file)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()
