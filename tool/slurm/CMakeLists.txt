add_library(mixtune_slurm STATIC commands.cpp dispatcher.cpp job_arrays.cpp job_steps.cpp task_folder.cpp)
target_link_libraries(mixtune_slurm PUBLIC mixtune_config PRIVATE PkgConfig::re2)
