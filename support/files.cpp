#include "support/files.h"

#include "support/error.h"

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

} // namespace mixtune
