#include "tool/config/build_variant.h"

namespace mixtune {

BuildVariant parse_build_variant(const toml::table &values, const std::string &file) {
  const Table table(values, file, {"flags", "command", "program"});
  BuildVariant variant{table.words("flags"), table.text("command").value_or(""), table.text("program").value_or(""),
                       table.place()};
  if (variant.flags.empty() == variant.command.empty())
    throw Error(Status::usage, "another configuration needs either 'flags' or 'command'", table.place(),
                R"(write, for example, flags = ["-DUSE_MPI"])");
  if (!variant.program.empty() && variant.command.empty()) throw table.error("program", "go with 'command'");
  return variant;
}

} // namespace mixtune
