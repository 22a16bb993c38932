# Each folder uses only those before it.
foreach(folder config build run results measure report commands)
  add_subdirectory(${folder})
endforeach()
