if(MIXTUNE_WITH_CLANG)
  mixtune_test(generator_test SOURCES compose.cpp expand.cpp generator_test.cpp trial.cpp
               LIBRARIES mixtune_build mixtune_cuda_host)
  target_compile_definitions(generator_test PRIVATE MIXTUNE_FAILURES_DIR="${CMAKE_CURRENT_BINARY_DIR}/failures")
  # gold links the sanitizers' libraries in a fraction of the default linker's time. New binutils no longer have it.
  execute_process(COMMAND gcc -fuse-ld=gold -Wl,--version RESULT_VARIABLE lacks_gold OUTPUT_QUIET ERROR_QUIET)
  target_compile_definitions(generator_test PRIVATE MIXTUNE_QUICK_LINKER="$<IF:$<BOOL:${lacks_gold}>,bfd,gold>")
  add_dependencies(generator_test mixtune-analyze)
endif()
