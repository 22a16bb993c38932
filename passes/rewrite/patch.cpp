// Unified diffs of changed files, byte for byte: line ends and a missing last newline survive.
#include "passes/rewrite/rewrite.h"

#include <dtl/dtl.hpp>
#include <fmt/core.h>

namespace mixtune {
namespace {

constexpr std::size_t context = 3;

struct Line {
  char mark;
  std::string_view text;
};

std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

/// The lines of both texts, with each run of changes ordered as removals and then additions.
std::vector<Line> align(std::string_view before, std::string_view after) {
  dtl::Diff<std::string_view> diff(split_lines(before), split_lines(after));
  diff.compose();
  std::vector<Line> lines;
  for (const auto &[text, info] : diff.getSes().getSequence())
    lines.push_back({std::string_view("- +")[info.type - dtl::SES_DELETE], text});
  const auto is_kept = [](const Line &line) { return line.mark == ' '; };
  for (auto run = lines.begin(); run != lines.end();) {
    const auto end = std::find_if(run, lines.end(), is_kept);
    std::stable_partition(run, end, [](const Line &line) { return line.mark == '-'; });
    run = std::find_if_not(end, lines.end(), is_kept);
  }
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
