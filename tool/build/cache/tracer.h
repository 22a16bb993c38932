// Runs a program under ptrace, and shows each file that it or its descendants name to the kernel.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace mixtune {

enum class FileUse : char {
  look = 's',    ///< Whether it exists, its kind and its size, or where it leads.
  read = 'r',    ///< Also to run it.
  list = 'l',    ///< The names in a folder.
  update = 'u',  ///< A change that keeps something of the file.
  replace = 'w', ///< A change that keeps nothing of it. It may be made or removed.
};

struct Launch {
  std::string program;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
};

struct Trace {
  int status = 0; ///< As from waitpid.
  std::string output;
  std::string errors;
  bool complete = false; ///< False if it could not be traced, or talked to a server, say.
};

/// `on_use` gets each absolute path, before the call acts. With `passes_on`, the program's output goes to this
/// process's own as it comes, as well as into the result.
Trace run_traced(const Launch &launch, bool passes_on, const std::function<void(const std::string &, FileUse)> &on_use);

/// Replaces this process, unseen by any preloaded library.
[[noreturn]] void become(Launch launch);

void write_all(int descriptor, std::string_view bytes);

} // namespace mixtune
