// The files as Clang must see them, where it differs from nvcc.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace mixtune::analyze {

/// A folder in memory. It has mixtune-nvcc.h, and a header that Clang includes but CUDA 13 has dropped.
constexpr const char *missing_headers = "/mixtune-cuda";

/// Each file keeps its length, and each name in it its offset. Throws Error (usage).
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk,
                                                                 const std::string &directory, bool cuda);

} // namespace mixtune::analyze
