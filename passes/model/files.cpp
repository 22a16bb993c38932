#include "passes/model/files.h"

#include "passes/model/error.h"
#include "passes/model/verify.h"

#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <sstream>
#include <xxhash.h>

namespace mixtune {

std::string read_file(const std::filesystem::path &path) {
  if (std::filesystem::is_directory(path)) throw Error(Status::usage, "is a folder, not a file", path.string());
  const std::ifstream in(path, std::ios::binary);
  if (!in) throw Error(Status::usage, fmt::format("cannot read: {}", std::strerror(errno)), path.string());
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return std::move(bytes).str();
}

void write_file(const std::filesystem::path &path, std::string_view bytes) {
  std::ofstream out(path, std::ios::binary);
  out << bytes;
  out.close();
  if (!out) throw Error(Status::usage, fmt::format("cannot write: {}", std::strerror(errno)), path.string());
}

std::string hash_text(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::vector<std::string> read_sources(const Model &model, const std::filesystem::path &root) {
  std::vector<std::string> sources;
  for (const SourceFile &file : model.files) {
    sources.push_back(file.editable ? read_file(root / file.path) : "");
    if (file.editable && hash_text(sources.back()) != file.hash)
      throw Error(Status::usage, "has changed since the model was made", file.path,
                  "make the model again with 'mixtune analyze --json'");
  }
  verify_text(model, sources);
  return sources;
}

} // namespace mixtune
