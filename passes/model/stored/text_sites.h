// Up to format 3, a saved model held the text that each site becomes. This finds out from that text what the site is.
#pragma once

#include "passes/model/model.h"

#include <span>

namespace mixtune {

constexpr int last_format_with_text_sites = 3;

struct TextSite {
  std::string kind;
  Range range;
  Subject subject;
  Subject other;
  Format original = Format::fp64;
  Spelling text;
  AliasId alias;
  InstanceId instance;
  InstanceId callee;
  Range specifiers;
  bool parentheses = false;
  bool exact = false;
  std::optional<Helper> helper;
  std::vector<std::string> definitions;
};

/// Fills in the model's sites and stored records. Throws Error (usage) for text that no release wrote.
void add_typed_sites(std::span<const TextSite> sites, Model &model, const std::string &origin);

} // namespace mixtune
