// How the user's compiler reads a source, in terms that Clang can follow: flags, macros and include paths.
#pragma once

#include "passes/model/compile_command.h"

#include <map>
#include <mutex>
#include <set>

namespace mixtune::analyze {

/// One reading of a source. CUDA has one for the host, and one for each GPU architecture.
struct HostCompiler {
  /// Macros as the project's files see them, such as __GNUC__, _OPENMP or __CUDA_ARCH__. Library headers see Clang's.
  /// A value is one number, or empty where the compiler does not define the macro.
  std::map<std::string, std::string> identity;
  /// Those that select another configuration, in the same form. The project's files cannot define them otherwise.
  std::map<std::string, std::string> forced;
  std::vector<std::string> flags; ///< For Clang.
  int gpu = 0;                    ///< The value of __CUDA_ARCH__, or 0 on the host.
};

/// Asks the compilers themselves, and remembers their answers. Its methods throw Error if one cannot be run.
class HostCompilers {
public:
  /// The host's reading comes first. `switches` are a Configuration's flags. Several threads may call this at once.
  std::vector<HostCompiler> readings(CompileCommand command, const std::vector<std::string> &switches = {});

  /// One for each flag whose effect the readings may lack.
  [[nodiscard]] const std::set<std::string> &warnings() const { return warnings_; }

private:
  struct Answer {
    bool succeeded = false;
    std::string text; ///< All that the compiler printed.
  };

  const Answer &ask(const std::string &directory, const std::vector<std::string> &arguments);
  HostCompiler reading(const CompileCommand &command, std::vector<std::string> *gpu_names = nullptr);
  std::vector<HostCompiler> nvcc_readings(const CompileCommand &command);
  std::vector<HostCompiler> own_readings(const CompileCommand &command);
  void warn_about(const std::string &flag, const CompileCommand &command);

  std::mutex mutex_;
  std::map<std::vector<std::string>, Answer> answers_;
  std::set<std::string> warnings_;
};

} // namespace mixtune::analyze
