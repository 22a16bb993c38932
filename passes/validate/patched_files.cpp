#include "passes/validate/patched_files.h"
#include "passes/analyze/remembered_disk.h"

#include <set>

namespace mixtune::validate {
namespace {

/// Goes by real paths, since an #include may reach a file through a link.
class ReplacedFiles : public llvm::vfs::ProxyFileSystem {
public:
  ReplacedFiles() : ProxyFileSystem(analyze::remembered_disk()) {}

  void replace(const std::filesystem::path &path, const std::string &text) {
    const std::string real = std::filesystem::weakly_canonical(path);
    memory_->addFile(real, 0, llvm::MemoryBuffer::getMemBuffer(text, real));
    replaced_.insert(real);
  }

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override {
    const std::optional<std::string> real = replacement(path);
    if (!real) return ProxyFileSystem::status(path);
    const llvm::ErrorOr<llvm::vfs::Status> found = memory_->status(*real);
    if (!found) return found.getError();
    return llvm::vfs::Status::copyWithNewName(*found, path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override {
    const std::optional<std::string> real = replacement(path);
    if (!real) return ProxyFileSystem::openFileForRead(path);
    return llvm::vfs::File::getWithPath(memory_->openFileForRead(*real), path);
  }

private:
  [[nodiscard]] std::optional<std::string> replacement(const llvm::Twine &path) const {
    llvm::SmallString<256> absolute;
    path.toVector(absolute);
    std::error_code failure = makeAbsolute(absolute);
    if (failure) return std::nullopt;
    const std::string real = std::filesystem::weakly_canonical(absolute.str().str(), failure);
    return replaced_.contains(real) ? std::optional(real) : std::nullopt;
  }

  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> memory_ =
      llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  std::set<std::string> replaced_;
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_of(Side side, const std::filesystem::path &root,
                                                         const DeclaredPatch &patch) {
  const auto files = llvm::makeIntrusiveRefCnt<ReplacedFiles>();
  for (const DeclaredFile &file : patch) {
    const std::string &text = side == Side::patched && !file.patched.empty() ? file.patched : file.original;
    if (!text.empty()) files->replace(root / file.path, text);
  }
  return files;
}

} // namespace mixtune::validate
