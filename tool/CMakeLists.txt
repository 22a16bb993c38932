# One static library a folder. The executable is in cli/, which comes last.
add_subdirectory(system)
add_subdirectory(read)
add_subdirectory(compare)
add_subdirectory(config)
add_subdirectory(report)
add_subdirectory(workspace)
add_subdirectory(run)
add_subdirectory(slurm)
add_subdirectory(tune)
add_subdirectory(calibrate)
add_subdirectory(guard)
add_subdirectory(init)
add_subdirectory(cli)

# Most of a small file's compile and lint time goes into the standard headers, so these share them.
set_target_properties(mixtune_system mixtune_config mixtune_workspace mixtune_run mixtune_slurm mixtune_tune
                      PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
