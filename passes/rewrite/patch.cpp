// Unified diffs of changed files, byte for byte: line ends and a missing last newline survive.
#include "passes/rewrite/rewrite.h"
#include "support/error.h"

#include <fmt/format.h>
#include <git2.h>

namespace mixtune {
namespace {

std::string hunks(std::string_view before, std::string_view after) {
  [[maybe_unused]] static const int initialised = git_libgit2_init();
  git_diff_options options;
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_MINIMAL;
  // libgit2's own header would quote a line of the source.
  const auto add_hunk = [](const git_diff_delta *, const git_diff_hunk *hunk, void *text) {
    *static_cast<std::string *>(text) +=
        fmt::format("@@ -{},{} +{},{} @@\n", hunk->old_start, hunk->old_lines, hunk->new_start, hunk->new_lines);
    return 0;
  };
  const auto add_line = [](const git_diff_delta *, const git_diff_hunk *, const git_diff_line *line, void *text) {
    // The other kinds of line say that a file has no last newline.
    if (line->origin == ' ' || line->origin == '-' || line->origin == '+')
      *static_cast<std::string *>(text) += line->origin;
    static_cast<std::string *>(text)->append(line->content, line->content_len);
    return 0;
  };
  std::string text;
  if (git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr, &options, nullptr,
                       nullptr, add_hunk, add_line, &text) != 0)
    throw Error(Status::usage, std::string("cannot make the patch: ") + git_error_last()->message);
  return text;
}

/// A path as git writes it: quoted if it has special characters, and ended by a tab if it has spaces.
std::string header_path(const std::string &path) {
  if (path.find_first_of("\"\\\t\n") == std::string::npos)
    return path.find(' ') == std::string::npos ? path : path + '\t';
  std::string quoted = "\"";
  for (const char c : path)
    quoted += std::string_view("\"\\\t\n").find(c) == std::string_view::npos ? std::string(1, c)
                                                                             : fmt::format("\\{:03o}", int{c});
  return quoted + '"';
}

/// In a repository's folder src, git takes b/src/w.c for a path from the repository's top, and so for ./w.c. It guesses
/// in this way only if both names of the header agree, which an old name without any folder prevents. A new file is
/// then marked as diff -N marks it, by the date.
std::string old_name(const ChangedFile &change, const std::string &git_prefix) {
  const bool is_new = change.file == none;
  if (git_prefix.empty() || !(change.path.starts_with(git_prefix) || ("b/" + change.path).starts_with(git_prefix)))
    return is_new ? "/dev/null" : header_path("a/" + change.path);
  return is_new ? "original\t1970-01-01 00:00:00 +0000" : "original";
}

} // namespace

std::string make_patch(std::span<const std::string> sources, std::span<const ChangedFile> changes,
                       const std::string &git_prefix) {
  std::string patch;
  for (const ChangedFile &change : changes) {
    const bool is_new = change.file == none;
    patch += fmt::format("--- {}\n+++ {}\n{}", old_name(change, git_prefix), header_path("b/" + change.path),
                         hunks(is_new ? std::string_view("") : sources[change.file], change.text));
  }
  return patch;
}

} // namespace mixtune
