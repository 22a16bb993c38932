// `mixtune tune`: from a configuration to a confirmed patch and its reports.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

struct TuneOptions {
  ConfigOptions project;
  std::string out; ///< Empty for mixtune-out beside the configuration.
  std::string model;
  std::string vector;       ///< That of the patches which are merged. Empty to look in the usual places.
  std::string switch_macro; ///< Empty for a plain patch.
  std::string executor = "local";
};

/// Writes the output folder, and returns the summary to print.
std::string tune(const TuneOptions &options);

} // namespace mixtune
