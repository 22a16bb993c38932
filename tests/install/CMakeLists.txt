# Installs, moves the prefix, and uses what is there. The same for the unpacked .deb.
if(MIXTUNE_WITH_CLANG)
  foreach(way prefix deb)
    add_test(NAME Install.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed ${way} ${PROJECT_BINARY_DIR} ${MIXTUNE_PYTHON})
    set_tests_properties(Install.${way} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
