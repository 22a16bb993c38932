// `mixtune check`: builds today's source wide and narrow, and compares the two. Nothing is timed.
#pragma once

#include "support/error.h"
#include "tool/config/config.h"

namespace mixtune {

struct GuardOptions {
  ConfigOptions project;
  std::string vector; ///< Without one, the program is compared with a copy in which everything is widened.
  std::string model;
  std::string record; ///< A folder. By default, mixtune-record beside the configuration.
  bool update = false;
  std::optional<double> max_growth;
  bool stored_outputs = false;
  std::string junit; ///< Files to write.
  std::string sarif;
  std::string markdown;
};

struct GuardResult {
  Status status = Status::done;
  std::string text;
};

/// Throws Error if there is nothing to check, or the wide program does not work.
GuardResult guard(const GuardOptions &options);

} // namespace mixtune
