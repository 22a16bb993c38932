#include "passes/analyze/remembered_disk.h"

#include <map>
#include <mutex>
#include <tuple>

namespace mixtune::analyze {
namespace {

/// What the disk answered for each absolute path. The answers never move.
template <class Answer> class Answers {
public:
  const Answer &find(const std::string &path, llvm::function_ref<Answer()> ask) {
    const std::scoped_lock lock(mutex_);
    const auto known = answers_.find(path);
    return known != answers_.end() ? known->second : answers_.emplace(path, ask()).first->second;
  }

private:
  std::mutex mutex_;
  std::map<std::string, Answer> answers_;
};

class RememberedFile : public llvm::vfs::File {
public:
  RememberedFile(llvm::vfs::Status status, llvm::StringRef text) : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  std::error_code close() override { return {}; }

  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name, std::int64_t /*size*/,
                                                               bool /*terminated*/, bool /*changes*/) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }

private:
  llvm::vfs::Status status_;
  llvm::StringRef text_;
};

class RememberedDisk : public llvm::vfs::ProxyFileSystem {
public:
  RememberedDisk() : ProxyFileSystem(llvm::vfs::createPhysicalFileSystem()) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override {
    static Answers<llvm::ErrorOr<llvm::vfs::Status>> statuses;
    const auto &found = statuses.find(absolute(path), [&] { return getUnderlyingFS().status(path); });
    if (!found) return found.getError();
    return llvm::vfs::Status::copyWithNewName(*found, path);
  }

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override {
    static Answers<llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>> texts;
    const llvm::ErrorOr<llvm::vfs::Status> found = status(path);
    if (!found) return found.getError();
    if (!found->isRegularFile()) return ProxyFileSystem::openFileForRead(path);
    const auto &text = texts.find(absolute(path), [&] { return getUnderlyingFS().getBufferForFile(path); });
    if (!text) return text.getError();
    return std::make_unique<RememberedFile>(*found, (*text)->getBuffer());
  }

private:
  [[nodiscard]] std::string absolute(const llvm::Twine &path) const {
    llvm::SmallString<256> whole;
    path.toVector(whole);
    // Without a working folder, the disk itself finds nothing under this name.
    std::ignore = makeAbsolute(whole);
    return whole.str().str();
  }
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> remembered_disk() {
  return llvm::makeIntrusiveRefCnt<RememberedDisk>();
}

} // namespace mixtune::analyze
