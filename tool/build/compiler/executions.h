// The programs that the user's build starts: recorded while it runs, or listed in a compilation database.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace mixtune {

/// One process that the build started. The program is `arguments[0]`.
struct Execution {
  std::filesystem::path directory;
  std::vector<std::string> arguments;
  std::filesystem::file_time_type started; ///< By the file system's clock.
  bool listed = false;                     ///< It comes from a compilation database, and may never have run.
};

/// A value for LD_PRELOAD that adds the recorder. It may name a link, which this makes in `folder`.
std::string preloading_recorder(const std::filesystem::path &folder);

/// What a build needs in its environment to record its executions in `folder`, which this makes.
std::map<std::string, std::string> recording_environment(const std::filesystem::path &folder);

/// In the order of starting, with response files spelled out as they were then.
std::vector<Execution> read_executions(const std::filesystem::path &folder);

/// Reads the text of a compile_commands.json. `origin` names it in errors.
std::vector<Execution> parse_compilation_database(const std::string &text, const std::string &origin);

/// The command that is left when launchers such as ccache, distcc or `env A=1` are taken from its front.
Execution without_launchers(Execution execution);

} // namespace mixtune
