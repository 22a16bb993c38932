// Unified diffs of changed files, byte for byte: line ends and a missing last newline survive.
#include "passes/rewrite/rewrite.h"
#include "support/error.h"

#include <fmt/format.h>
#include <git2.h>

namespace mixtune {
namespace {

constexpr std::size_t context = 3;

struct Line {
  char mark;
  std::string text;
};

/// The lines of both texts, with each run of changes ordered as removals and then additions. None if they are equal.
std::vector<Line> align(std::string_view before, std::string_view after) {
  [[maybe_unused]] static const int initialised = git_libgit2_init();
  git_diff_options options;
  git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION);
  options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_MINIMAL;
  options.context_lines = static_cast<std::uint32_t>(before.size());
  const auto add = [](const git_diff_delta *, const git_diff_hunk *, const git_diff_line *line, void *lines) {
    if (line->origin == ' ' || line->origin == '-' || line->origin == '+')
      static_cast<std::vector<Line> *>(lines)->push_back({line->origin, {line->content, line->content_len}});
    return 0;
  };
  std::vector<Line> lines;
  if (git_diff_buffers(before.data(), before.size(), nullptr, after.data(), after.size(), nullptr, &options, nullptr,
                       nullptr, nullptr, add, &lines) != 0)
    throw Error(Status::usage, std::string("cannot make the patch: ") + git_error_last()->message);
  return lines;
}

std::string hunks(const std::vector<Line> &lines) {
  std::vector<bool> shown(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i)
    if (lines[i].mark != ' ')
      for (std::size_t j = i - std::min(i, context); j < std::min(lines.size(), i + context + 1); ++j) shown[j] = true;

  std::string patch;
  int old_line = 1;
  int new_line = 1;
  for (std::size_t i = 0; i < lines.size();) {
    const int old_start = old_line;
    const int new_start = new_line;
    const bool show = shown[i];
    std::string body;
    for (; i < lines.size() && shown[i] == show; ++i) {
      old_line += lines[i].mark != '+' ? 1 : 0;
      new_line += lines[i].mark != '-' ? 1 : 0;
      if (!show) continue;
      body += lines[i].mark;
      body += lines[i].text;
      if (!lines[i].text.ends_with('\n')) body += "\n\\ No newline at end of file\n";
    }
    if (show)
      patch += fmt::format("@@ -{},{} +{},{} @@\n{}", old_line == old_start ? old_start - 1 : old_start,
                           old_line - old_start, new_start, new_line - new_start, body);
  }
  return patch;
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
                         hunks(align(is_new ? std::string_view() : sources[change.file], change.text)));
  }
  return patch;
}

} // namespace mixtune
