// The text edits of a whole patch, and the headers that it may add to a project.
#pragma once

#include "passes/rewrite/render/text_edit.h"
#include "passes/rewrite/rewrite.h"

#include <map>
#include <set>

namespace mixtune {

constexpr std::string_view packed_header_name = "mixtune16.h";

/// What a patch with 16-bit storage carries.
std::string_view packed_header_text();

class PatchedFiles {
public:
  PatchedFiles(const Model &model, std::span<const std::string> sources) : model_(model), sources_(sources) {}

  void add(std::vector<TextEdit> edits);

  /// Includes the header in each of `files` that lacks it, after those that are included already. Unless the project
  /// has it, adds it in the nearest folder that holds them all. The header must include nothing, since it comes first.
  void include(std::string_view name, std::string_view text, const std::set<FileId> &files);

  [[nodiscard]] std::vector<ChangedFile> changes() const;

private:
  const Model &model_;
  std::span<const std::string> sources_;
  std::map<FileId, std::vector<TextEdit>> edits_;
  std::vector<ChangedFile> headers_;
};

} // namespace mixtune
