# What is installed, and the .deb. mixtune finds its parts from its own path, so the folders are fixed and the prefix
# can be moved.
include(CMakePackageConfigHelpers)
set(install_sources ${PROJECT_SOURCE_DIR}/cmake/install)

install(TARGETS mixtune RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune DESTINATION lib USE_SOURCE_PERMISSIONS)
if(TARGET mixtune-analyze)
  set_target_properties(mixtune-analyze PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS mixtune-analyze RUNTIME DESTINATION bin)
endif()
install(DIRECTORY ${PROJECT_BINARY_DIR}/include/ DESTINATION include)
install(FILES tool/report/report.schema.json DESTINATION share/mixtune)
install(DIRECTORY examples DESTINATION share/mixtune PATTERN mixtune-out EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/mixtune)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/mixtune OPTIONAL)
install(FILES ${install_sources}/completion.bash DESTINATION share/bash-completion/completions RENAME mixtune)

add_custom_command(
  OUTPUT mixtune.1
  COMMAND ${CMAKE_COMMAND} -DMIXTUNE=$<TARGET_FILE:mixtune> -DVERSION=${PROJECT_VERSION} -P ${install_sources}/ManPage.cmake
  DEPENDS mixtune ${install_sources}/ManPage.cmake ${install_sources}/mixtune.1.in
  VERBATIM)
add_custom_target(mixtune_man_page ALL DEPENDS mixtune.1)
install(FILES ${PROJECT_BINARY_DIR}/mixtune.1 DESTINATION share/man/man1)

write_basic_package_version_file(mixtune-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES ${install_sources}/mixtune-config.cmake ${PROJECT_BINARY_DIR}/mixtune-config-version.cmake
        DESTINATION share/cmake/mixtune)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The mixtune project")
set(CPACK_PACKAGE_VENDOR mixtune)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Finds the fastest mixed-precision version of a C or C++ program that stays within
an error threshold, and hands it back as a source patch.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The programs that mixtune starts, which dpkg-shlibdeps cannot see.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++, git, graphviz")
if(MIXTUNE_WITH_CLANG)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", clang-${LLVM_VERSION_MAJOR}, libomp-${LLVM_VERSION_MAJOR}-dev")
endif()
include(CPack)
