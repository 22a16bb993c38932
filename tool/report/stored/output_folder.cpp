#include "tool/report/stored/output_folder.h"

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#include <fmt/format.h>
#include <fstream>

namespace mixtune {

namespace {

namespace fs = std::filesystem;

constexpr std::string_view hashes_name = ".mixtune-hashes";

fs::path unused_name_beside(const fs::path &file) {
  for (int number = 1;; ++number) {
    fs::path name = fs::path(file).replace_extension(fmt::format(".edited-{}{}", number, file.extension().string()));
    if (!fs::exists(fs::symlink_status(name))) return name;
  }
}

} // namespace

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  std::error_code failure;
  fs::create_directories(path_, failure);
  if (failure) throw Error(Status::usage, "cannot make this folder: " + failure.message(), path_.string());
  std::ifstream in(path_ / hashes_name);
  for (std::string hash, name; in >> hash >> name;) hashes_[name] = hash;
}

bool OutputFolder::is_edited(const std::string &name, const std::string &text) const {
  if (!fs::exists(path_ / name)) return false;
  const std::string present = read_file(path_ / name);
  return present != text && !(hashes_.contains(name) && hashes_.at(name) == hash_text(present));
}

void OutputFolder::write(const std::string &name, const std::string &text) {
  const fs::path file = path_ / name;
  if (is_edited(name, text)) {
    const fs::path kept = unused_name_beside(file);
    fs::rename(file, kept);
    notes_ += printable(fmt::format("{} was edited, so your version is now {}", file.string(), kept.string())) + "\n";
  }
  write_file(file, text);
  hashes_[name] = hash_text(text);
  std::string lines;
  for (const auto &[each, hash] : hashes_) lines += fmt::format("{} {}\n", hash, each);
  write_file(path_ / hashes_name, lines);
}

void OutputFolder::restore(const std::string &name, const std::string &text) {
  if (is_edited(name, text))
    notes_ += printable((path_ / name).string()) + " was edited, and is left as it is\n";
  else
    write(name, text);
}

} // namespace mixtune
