// Runs the project's own tests, `test` under [build].
#pragma once

#include "support/process/process.h"
#include "tool/config/config.h"

#include <functional>

namespace mixtune {

struct TestRun {
  double seconds = 0;
  std::string failure; ///< Which command failed and how, with the end of its output. Empty if the tests pass.
};

/// Copies the tree into the empty `folder`, lets `change` edit the copy of Config::root, builds it if the project has a
/// build of its own, and runs the tests. The copy is removed again. With no `time_limit`, they may take any time.
TestRun run_project_tests(const Config &config, const std::filesystem::path &folder,
                          const std::function<void(const std::filesystem::path &)> &change, double time_limit = 0,
                          const std::vector<std::string> &link_flags = {});

} // namespace mixtune
