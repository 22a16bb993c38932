// The files as they are before or after a patch, with nothing written to disk.
#pragma once

#include "passes/validate/version.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace mixtune::validate {

/// `patch` must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_of(Side side, const std::filesystem::path &root,
                                                         const DeclaredPatch &patch);

} // namespace mixtune::validate
