#include "passes/analyze/file_system.h"

#include "support/error.h"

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
#include <stdlib.h>
#include <string.h>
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

/// CMake's list of headers to precompile calls itself a system header, which would make the project's headers such too.
std::string without_system_pragma(StringRef text) {
  std::string changed = text.str();
  for (const StringRef pragma : {"#pragma GCC system_header", "#pragma clang system_header"})
    if (const std::size_t at = text.find(pragma); at != StringRef::npos) changed.replace(at, 2, "//");
  return changed;
}

/// It must keep the text's length.
using Filter = std::string (*)(StringRef);

class FilteredFile : public llvm::vfs::File {
public:
  FilteredFile(std::unique_ptr<File> file, Filter filter) : file_(std::move(file)), filter_(filter) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return file_->status(); }
  std::error_code close() override { return file_->close(); }

  llvm::ErrorOr<Buffer> getBuffer(const llvm::Twine &name, std::int64_t size, bool terminated, bool changes) override {
    const llvm::ErrorOr<Buffer> read = file_->getBuffer(name, size, terminated, changes);
    if (!read) return read.getError();
    return llvm::MemoryBuffer::getMemBufferCopy(filter_((*read)->getBuffer()), name);
  }

private:
  std::unique_ptr<File> file_;
  Filter filter_;
};

class FilteredFiles : public llvm::vfs::ProxyFileSystem {
public:
  FilteredFiles(llvm::IntrusiveRefCntPtr<FileSystem> files, bool cuda)
      : ProxyFileSystem(std::move(files)), cuda_(cuda) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override {
    llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> file = ProxyFileSystem::openFileForRead(path);
    if (!file) return file;
    if (StringRef(path.str()).contains("/cmake_pch"))
      return std::make_unique<FilteredFile>(std::move(*file), without_system_pragma);
    if (!cuda_) return file;
    return std::make_unique<FilteredFile>(std::move(*file), join_chevrons);
  }

private:
  bool cuda_;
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

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
                                                                 const std::string &directory, bool cuda) {
  const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  // Clang includes both. CUDA 13 has dropped the first, and the second comes only with cuRAND.
  for (const char *name : {"/texture_fetch_functions.h", "/curand_mtgp32_kernel.h"})
    memory->addFile(missing_headers + std::string(name), 0, llvm::MemoryBuffer::getMemBuffer(""));
  memory->addFile(missing_headers + std::string("/mixtune-nvcc.h"), 0, llvm::MemoryBuffer::getMemBuffer(nvcc_prelude));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(disk));
  both->pushOverlay(memory);
  if (const std::error_code failure = both->setCurrentWorkingDirectory(directory))
    throw Error(Status::usage, "cannot compile in this folder: " + failure.message(), directory);
  const auto filtered = llvm::makeIntrusiveRefCnt<FilteredFiles>(both, cuda);
  if (cuda) return filtered;
  return llvm::makeIntrusiveRefCnt<WithoutGccAtomics>(filtered);
}

} // namespace mixtune::analyze
