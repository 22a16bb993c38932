// The disk, of which each file is looked for and read only once, however many sources and configurations include it.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

namespace mixtune::analyze {

/// Each has a working folder of its own. All of one process share what they have read, and may do so from any thread.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> remembered_disk();

} // namespace mixtune::analyze
