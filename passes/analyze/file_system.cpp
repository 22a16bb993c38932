#include "passes/analyze/file_system.h"

#include "passes/model/error.h"

namespace mixtune::analyze {
namespace {

using llvm::StringRef;
using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

/// Clang does not know __managed__, and nvcc includes these headers in every source.
constexpr const char *nvcc_prelude = R"(#undef __managed__
#define __managed__ __device__
#include <assert.h>
#include <new>
#include <stdio.h>
#include <time.h>
)";

/// nvcc takes `kernel << <grid, block >> >(...)`, which is how some editors format a launch.
std::string join_chevrons(StringRef text) {
  std::string joined = text.str();
  const auto after_blanks = [&](std::size_t at) { return std::min(text.find_first_not_of(" \t", at), text.size()); };
  for (std::size_t open = 0; (open = text.find("<<", open)) != StringRef::npos; open += 2) {
    const std::size_t third_open = after_blanks(open + 2);
    if (!text.substr(third_open).starts_with("<") || text.take_front(open).rtrim().ends_with("operator")) continue;
    const StringRef statement = text.take_front(text.find(';', open));
    for (std::size_t close = open; (close = statement.find(">>", close + 1)) != StringRef::npos;) {
      const std::size_t third_close = after_blanks(close + 2);
      if (!text.substr(third_close).starts_with(">") || !text.substr(third_close + 1).ltrim().starts_with("("))
        continue;
      std::swap(joined[open + 2], joined[third_open]);
      std::swap(joined[close + 2], joined[third_close]);
      break;
    }
  }
  return joined;
}

class CudaFile : public llvm::vfs::File {
public:
  explicit CudaFile(std::unique_ptr<File> file) : file_(std::move(file)) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }

  llvm::ErrorOr<Buffer> getBuffer(const llvm::Twine &name, std::int64_t size, bool terminated, bool changes) override {
    const llvm::ErrorOr<Buffer> read = file_->getBuffer(name, size, terminated, changes);
    if (!read) return read.getError();
    return llvm::MemoryBuffer::getMemBufferCopy(join_chevrons((*read)->getBuffer()), name);
  }

private:
  std::unique_ptr<File> file_;
};

class CudaFiles : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override {
    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> file = ProxyFileSystem::openFileForRead(path);
    if (!file) return file;
    return std::make_unique<CudaFile>(std::move(*file));
  }
};

/// Clang's <stdatomic.h> hands over to any later one. gcc's is written in built-ins that Clang does not take.
class WithoutGccAtomics : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override {
    if (is_hidden(path.str())) return std::make_error_code(std::errc::no_such_file_or_directory);
    return ProxyFileSystem::status(path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override {
    if (is_hidden(path.str())) return std::make_error_code(std::errc::no_such_file_or_directory);
    return ProxyFileSystem::openFileForRead(path);
  }

private:
  static bool is_hidden(StringRef path) {
    return path.contains("/lib/gcc/") && path.ends_with("/include/stdatomic.h") && !path.contains("/c++/");
  }
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(const std::string &directory, bool cuda) {
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(missing_headers + std::string("/texture_fetch_functions.h"), 0, llvm::MemoryBuffer::getMemBuffer(""));
  memory->addFile(missing_headers + std::string("/mixtune-nvcc.h"), 0, llvm::MemoryBuffer::getMemBuffer(nvcc_prelude));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::createPhysicalFileSystem());
  both->pushOverlay(memory);
  if (const std::error_code failure = both->setCurrentWorkingDirectory(directory))
    throw Error(Status::usage, "cannot compile in this folder: " + failure.message(), directory);
  if (cuda) return llvm::makeIntrusiveRefCnt<CudaFiles>(both);
  return llvm::makeIntrusiveRefCnt<WithoutGccAtomics>(both);
}

} // namespace mixtune::analyze
