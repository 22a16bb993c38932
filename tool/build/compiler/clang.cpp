#include "tool/build/compiler/clang.h"

#include "support/error.h"
#include "support/paths.h"
#include "support/process/process.h"

#include <fmt/format.h>
#include <optional>
#include <sstream>

namespace mixtune {
namespace {

/// Nothing unless `name` runs, and is Clang of the right version.
std::optional<Clang> inspect_clang(const std::string &name) {
  std::istringstream answer(
      capture(
          {.arguments = {"/bin/sh", "-c", R"(command -v "$0" && "$0" -dumpversion && "$0" -print-resource-dir)", name}})
          .output);
  std::string program;
  std::string version;
  std::string resources;
  for (std::string *line : {&program, &version, &resources}) std::getline(answer, *line);
  if (!version.starts_with(MIXTUNE_CLANG_MAJOR ".") || resources.empty()) return {};
  return Clang{std::filesystem::absolute(program), resources};
}

Clang search_for_clang() {
  if (const char *named = std::getenv("MIXTUNE_CLANG"); named != nullptr && *named != 0) {
    if (const std::optional<Clang> clang = inspect_clang(named)) return *clang;
    throw Error(Status::usage, fmt::format("'{}' is not Clang " MIXTUNE_CLANG_MAJOR, named), "$MIXTUNE_CLANG",
                "this mixtune was built with Clang " MIXTUNE_CLANG_MAJOR ", and works with no other version");
  }
  const std::string versioned = "clang-" MIXTUNE_CLANG_MAJOR;
  for (const std::string &name : {(installation_prefix() / "bin" / versioned).string(), std::string(MIXTUNE_CLANG),
                                  versioned, std::string("clang")})
    if (const std::optional<Clang> clang = inspect_clang(name)) return *clang;
  throw Error(Status::usage, "cannot find Clang " MIXTUNE_CLANG_MAJOR, {},
              "install it or load its module, and put it in PATH or name it in MIXTUNE_CLANG");
}

} // namespace

const Clang &find_clang() {
  static const Clang clang = search_for_clang();
  return clang;
}

} // namespace mixtune
