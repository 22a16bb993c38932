// Tests on one line of source. `[[old=>new]]` marks text that changes, and all other text must not.
#pragma once

#include "tests/passes/program.h"

#include <gmock/gmock.h>
#include <set>

namespace mixtune {

using Names = std::set<std::string>;

/// One side of each `[[old=>new]]`.
inline std::string side(std::string text, bool after) {
  for (std::size_t open = 0; (open = text.find("[[", open)) != std::string::npos;) {
    const std::size_t arrow = text.find("=>", open);
    const std::size_t close = text.find("]]", arrow);
    text.replace(open, close + 2 - open,
                 after ? text.substr(arrow + 2, close - arrow - 2) : text.substr(open + 2, arrow - open - 2));
  }
  return text;
}

/// Gives `format` to the variables with these names, or to all. A statement's name is "compute".
inline void expect_rewrite(const std::string &file, const std::string &marked, const Names &names, Format format) {
  const TestProgram program({{file, side(marked, false)}}, {});
  const Model &model = program.model;
  Vector vector = names.empty() ? uniform_vector(model, format) : original_vector(model);
  for (const Variable &variable : model.variables)
    if (names.contains(variable.name.substr(0, variable.name.find('#')))) vector[variable.unit] = format;
  const std::vector<ChangedFile> changes = rewrite(model, program.sources, vector);
  EXPECT_EQ(changes.empty() ? side(marked, false) : changes.front().text, side(marked, true));
}

inline void c(const std::string &marked, const Names &names = {}, Format format = Format::fp32) {
  expect_rewrite("a.c", marked, names, format);
}

inline void cpp(const std::string &marked, const Names &names = {}, Format format = Format::fp32) {
  expect_rewrite("a.cpp", marked, names, format);
}

/// Why `x` is pinned; empty if it is not.
inline std::string pin_of_x(const std::string &source, const std::string &file = "a.c") {
  const TestProgram program({{file, source}}, {});
  const auto variable = std::ranges::find(program.model.variables, "x", &Variable::name);
  if (variable == program.model.variables.end()) return "there is no x";
  const std::optional<Pin> &pin = program.model.units[variable->unit].pin;
  return pin ? pin->reason : "";
}

} // namespace mixtune
