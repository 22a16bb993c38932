// mixtune-read FORMAT FILE ORIGINAL: sends the arrays of a result file to mixtune, as frames.h describes.
#include "tool/results/reader/readers.h"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

int main(int count, char **arguments) {
  using namespace mixtune;
  if (count != 4) {
    std::fputs("mixtune starts this program to read HDF5, netCDF and VTK files\n", stderr);
    return 2;
  }
  // A damaged file can make a library loop, crash, or ask for any amount of memory.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const rlimit memory{rlim_t{8} << 30, rlim_t{8} << 30};
  setrlimit(RLIMIT_DATA, &memory);

  struct stat file{};
  stat(arguments[2], &file);
  Output output(file.st_mtime);
  try {
    const std::string_view format = arguments[1];
    if (format == "hdf5")
      read_hdf5(arguments[2], arguments[3], output);
    else if (format == "netcdf")
      read_netcdf(arguments[2], output);
    else
      read_vtk(arguments[2], output);
    output.send(Frame::end);
  } catch (const Error &error) {
    output.send(Frame::error, error.what() + std::string(1, '\0') + error.hint());
  } catch (const std::exception &error) {
    output.send(Frame::error, std::string("is damaged: ") + error.what() + '\0');
  }
  // HDF5's own clean-up can loop after a failure.
  std::fflush(stdout);
  std::_Exit(0);
}
