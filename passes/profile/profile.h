// The profiler as the tool sees it: how to build and run a profiled program, and how to read what it wrote.
// Nothing here links LLVM.
#pragma once

#include "passes/model/weights.h"

#include <filesystem>

namespace mixtune {

/// The plugin and the runtime, relative to the folder above the one that holds the mixtune executable.
constexpr std::string_view profile_plugin_path = "lib/mixtune/mixtune-profile.so";
constexpr std::string_view profile_runtime_path = "lib/mixtune/libmixtune-profile-runtime.a";

/// Names an existing folder, into which each process of a profiled program writes one file as it exits.
constexpr std::string_view profile_variable = "MIXTUNE_PROFILE_DIR";

/// Flags for Clang, to follow clang_flags(). The link needs the runtime after the objects.
std::vector<std::string> profile_flags(const std::filesystem::path &plugin);

/// Sums the files in `folder` into weights. `root` is the tree that was compiled. Empty if no process wrote a file.
std::optional<Weights> read_profile(const Model &model, const std::filesystem::path &folder,
                                    const std::filesystem::path &root);

/// The flag that makes a compiler list on standard error the loops that it vectorised, given what its --version
/// prints. Empty for a compiler that is neither gcc nor Clang.
std::optional<std::string> vector_report_flag(std::string_view compiler_version);

/// Marks the loops that `report` lists. It is the standard error of a compiler that ran in `directory`.
void mark_vectorized(const Model &model, std::string_view report, const std::filesystem::path &directory,
                     const std::filesystem::path &root, Weights &weights);

} // namespace mixtune
