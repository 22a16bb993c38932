// Landlock, with which a process gives up the right to change files outside some places. See landlock(7).
#pragma once

#include "support/descriptor.h"

#include <filesystem>
#include <vector>

namespace mixtune {

/// Whether the kernel has version 3 (Linux 6.2) or later. Version 1 refuses every move of a file to another folder, and
/// version 2 lets any file be truncated. No version covers a file's mode, owner, dates or attributes.
bool has_landlock();

/// The rules that allow changes only at and under `places`. One that does not exist is left out. Throws Error.
Descriptor landlock_rules(const std::vector<std::filesystem::path> &places);

/// Binds this thread and all that it starts. It makes only a system call, and needs PR_SET_NO_NEW_PRIVS.
bool enter_landlock(const Descriptor &rules);

} // namespace mixtune
