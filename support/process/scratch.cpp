#include "support/process/scratch.h"

#include "support/error.h"

#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

namespace mixtune {
namespace {

/// A quota, or a lack of inodes, does not show in a disk's free space.
bool refuses_a_write(const std::filesystem::path &folder) {
  std::string name = folder / "mixtune-attempt-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0) return errno == ENOSPC || errno == EDQUOT;
  unlink(name.c_str());
  const std::string block(4096, 'x');
  const bool failed = write(file, block.data(), block.size()) != std::ssize(block);
  return close(file) != 0 || failed;
}

std::filesystem::path make_scratch_folder() {
  const std::filesystem::path parent = std::filesystem::canonical(std::filesystem::temp_directory_path());
  std::string name = parent / "mixtune-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw Error(Status::usage, fmt::format("cannot make a scratch folder: {}", std::strerror(errno)), parent,
                "set TMPDIR to a folder with free space");
  return name;
}

/// Builds and tests leave folders that their owner may not write to.
void open_folders(const std::filesystem::path &folder) {
  std::error_code ignored;
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all, ignored);
  for (const std::filesystem::directory_entry &entry : std::filesystem::directory_iterator(folder, ignored))
    if (!entry.is_symlink(ignored) && entry.is_directory(ignored)) open_folders(entry);
}

} // namespace

void remove_tree(const std::filesystem::path &tree) {
  std::error_code failure;
  std::filesystem::remove_all(tree, failure);
  if (!failure || std::filesystem::is_symlink(tree, failure)) return;
  open_folders(tree);
  std::filesystem::remove_all(tree, failure);
}

Scratch::Scratch() : path_(make_scratch_folder()), writable_(WritablePlaces::Owner::mixtune, {path_}) {}

Scratch::~Scratch() { remove_tree(path_); }

void require_scratch_space(const std::string &log) {
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  const auto mentions = [&](int error) { return log.find(std::strerror(error)) != std::string::npos; };
  if (mentions(ENOSPC) || mentions(EDQUOT) || space(folder).available < (1U << 20U) || refuses_a_write(folder))
    throw Error(Status::usage, "the disk with the scratch folders is full", folder,
                "make room, or set TMPDIR to another folder; finished trials are kept");
}

} // namespace mixtune
