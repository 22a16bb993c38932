# With the folder build/tests/cuda_host/bin first in PATH, nvcc makes programs that need no card.
set(bin ${CMAKE_CURRENT_BINARY_DIR}/bin)
add_library(mixtune_cuda_host INTERFACE)
target_compile_definitions(mixtune_cuda_host INTERFACE MIXTUNE_CUDA_HOST="${bin}")

find_package(CUDAToolkit QUIET)
if(CUDAToolkit_NVCC_EXECUTABLE)
  add_library(mixtune_cuda_host_runtime STATIC launch.cpp runtime.cpp)
  target_include_directories(mixtune_cuda_host_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_include_directories(mixtune_cuda_host_runtime PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(mixtune_cuda_host_runtime PRIVATE -O2 -fPIC -fno-sanitize=all)
  add_dependencies(mixtune_cuda_host mixtune_cuda_host_runtime)
  set(executable FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE)
  file(GENERATE OUTPUT ${bin}/nvidia-smi CONTENT "#!/bin/sh\necho Host\n" ${executable})
  file(GENERATE OUTPUT ${bin}/nvcc CONTENT "#!/bin/sh
exec '${MIXTUNE_PYTHON}' -B '${CMAKE_CURRENT_SOURCE_DIR}/host_nvcc.py' '${CUDAToolkit_NVCC_EXECUTABLE}' \\
  '$<TARGET_FILE:mixtune_cuda_host_runtime>' \"$@\"
" ${executable})
endif()

if(MIXTUNE_WITH_CLANG)
  mixtune_test(cuda_host_test SOURCES cuda_host_test.cpp LIBRARIES mixtune_config mixtune_cuda_host nlohmann_json::nlohmann_json)
endif()
