// Path arithmetic, and where mixtune's own helpers and data are.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace mixtune {

/// Whether `path` is `folder` or lies under it, going by their names alone.
bool is_under(const std::filesystem::path &path, const std::filesystem::path &folder);
bool is_under_any(const std::filesystem::path &path, const std::vector<std::filesystem::path> &folders);

/// The absolute `path` itself, or else the first folder above it that exists.
std::filesystem::path nearest_existing(std::filesystem::path path);

std::filesystem::path common_ancestor(std::filesystem::path first, const std::filesystem::path &second);

/// Where the absolute `path` lies in a scratch `tree` that stands for "/". In such a tree, ".." leads where it did.
std::filesystem::path mirrored(const std::filesystem::path &tree, const std::filesystem::path &path);

/// `text` with each mention of the folder `from` changed to `to`. Longer names that only begin alike are left alone.
std::string relocate(std::string text, const std::filesystem::path &from, const std::filesystem::path &to);

/// Makes `to` a copy that shares its blocks with `from` until either is written, if the file system can do that.
bool reflink(const std::filesystem::path &from, const std::filesystem::path &to);

/// A reflink, or else a copy. It takes the place of what is at `to`, and never writes through a link there.
void clone_file(const std::filesystem::path &from, const std::filesystem::path &to);

/// The bytes in these files and folders, unless they hold more than so many files or bytes.
std::optional<std::uintmax_t> size_within(const std::vector<std::filesystem::path> &paths, std::size_t most_files,
                                          std::uintmax_t most_bytes);

/// Whether its permissions let this user change the file or folder. One that nobody may write is closed to root too.
bool is_open_to_writing(const std::filesystem::path &path);

/// The top of the git work tree that the absolute `folder` lies in, or an empty path if there is none.
std::filesystem::path repository_top(const std::filesystem::path &folder);

/// The folder above mixtune's bin/, in a build tree or an installation, wherever that has been moved.
std::filesystem::path installation_prefix();

/// A name for LD_PRELOAD of mixtune's library libmixtune-NAME.so. LD_PRELOAD cannot quote a space or a colon, so it may
/// be a link that this makes in `folder`. Throws Error.
std::filesystem::path preloadable(std::string_view name, const std::filesystem::path &folder);

/// Whether the name ends as that of a C or C++ source file does.
bool is_source_file(const std::filesystem::path &path);
bool is_header_file(const std::filesystem::path &path);

} // namespace mixtune
