#include "tool/build/own_libraries.h"

#include "support/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace mixtune {
namespace {

std::filesystem::path library_note(std::filesystem::path program) { return program.concat(".mixtune-libraries"); }

} // namespace

void note_own_libraries(const std::filesystem::path &program, const std::vector<std::filesystem::path> &libraries) {
  std::set<std::string> folders;
  for (const std::filesystem::path &library : libraries) folders.insert(library.parent_path());
  if (!folders.empty()) write_file(library_note(program), fmt::to_string(fmt::join(folders, ":")));
}

std::string own_library_path(const std::filesystem::path &program) {
  return std::filesystem::exists(library_note(program)) ? read_file(library_note(program)) : "";
}

} // namespace mixtune
