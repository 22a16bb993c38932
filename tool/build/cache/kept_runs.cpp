#include "tool/build/cache/kept_runs.h"

#include "support/descriptor.h"
#include "support/error.h"
#include "support/files.h"

#include <cstdint>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <sstream>

// A run's file is a row of strings, each ended by NUL. For each input there are its use and path, and then its state.
// An empty string follows, and the seconds. For each file that was made there are its path, then "MODE IS_TEXT SIZE",
// and then its bytes. Only the executable that wrote a file reads it, since it is part of the folder's name.
namespace mixtune {
namespace {

namespace fs = std::filesystem;

/// The user's results need the room more.
constexpr std::uintmax_t least_free_bytes = 256U << 20U;

/// Leaves `in` behind the inputs if all hold. `known` saves looking at a file twice.
bool inputs_hold(std::istream &in, const MovingFolders &moving, std::map<std::string, std::string> &known) {
  for (std::string name, state; std::getline(in, name, '\0');) {
    if (name.empty()) return true;
    const auto [today, is_new] = known.try_emplace(name);
    if (is_new) today->second = file_state(moving.unmarked(name.substr(1)), static_cast<FileUse>(name[0]), moving).text;
    if (!std::getline(in, state, '\0') || state != today->second) break;
  }
  return false;
}

KeptRun parse_run(std::string_view bytes) {
  const auto take = [&](std::size_t size, std::size_t separator) {
    std::string field(bytes.substr(0, size));
    bytes.remove_prefix(size + separator);
    return field;
  };
  const auto take_string = [&] { return take(bytes.find('\0'), 1); };
  KeptRun run{.seconds = std::stod(take_string())};
  while (!bytes.empty()) {
    MadeFile &file = run.files.emplace_back();
    file.path = take_string();
    std::size_t size = 0;
    std::istringstream(take_string()) >> file.mode >> file.is_text >> size;
    file.bytes = take(size, 0);
  }
  return run;
}

} // namespace

std::optional<KeptRun> find_kept_run(const fs::path &folder, const MovingFolders &moving) {
  std::map<std::string, std::string> known;
  std::error_code gone;
  for (fs::directory_iterator entry(folder, gone); !gone && entry != fs::directory_iterator(); entry.increment(gone)) {
    const fs::path &file = entry->path();
    std::ifstream in(file, std::ios::binary);
    if (file.has_extension() || !inputs_hold(in, moving, known)) continue;
    const std::optional<std::string> bytes = bytes_of(file);
    if (!bytes || hash_text(*bytes) != file.filename()) continue;
    // What was used last is dropped last.
    fs::last_write_time(file, fs::file_time_type::clock::now(), gone);
    return parse_run(std::string_view(*bytes).substr(static_cast<std::size_t>(in.tellg())));
  }
  return std::nullopt;
}

void keep_run(const fs::path &folder, const InputStates &inputs, const KeptRun &run) {
  std::string bytes;
  const auto add = [&](const std::string &field) { (bytes += field) += '\0'; };
  for (const auto &[input, state] : inputs) {
    add(static_cast<char>(input.second) + input.first);
    add(state);
  }
  add("");
  add(std::to_string(run.seconds));
  for (const MadeFile &file : run.files) {
    add(file.path);
    add(fmt::format("{} {:d} {}", file.mode, file.is_text, file.bytes.size()));
    bytes += file.bytes;
  }

  std::error_code failed;
  if (fs::space(folder.parent_path(), failed).available < least_free_bytes + bytes.size() || failed) return;
  fs::create_directory(folder, failed);
  const std::string name = folder / hash_text(bytes);
  std::string partial = name + ".XXXXXX";
  if (!Descriptor(mkostemp(partial.data(), O_CLOEXEC)).is_open()) return;
  try {
    write_file(partial, bytes);
    fs::rename(partial, name, failed);
  } catch (const Error &) {
    fs::remove(partial, failed);
  }
}

} // namespace mixtune
