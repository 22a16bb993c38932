#include "tool/build/builders/builder.h"

#include "tool/build/builders/command_builder.h"
#include "tool/build/builders/line_builder.h"

namespace mixtune {

std::unique_ptr<Builder> make_builder(const Config &config, const std::filesystem::path &scratch) {
  return config.build.command.empty() ? make_line_builder(config, scratch) : make_command_builder(config, scratch);
}

} // namespace mixtune
