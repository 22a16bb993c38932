// A type tag is an integer parameter by which a function decides what its `void *` leads to. A call that passes a
// constant takes only some of the branches. The analyzer and the validator both judge it by those alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace mixtune::analyze {

/// By position: the arguments of a call whose values are known.
using Tags = std::vector<std::optional<std::int64_t>>;

/// A statement runs only if a parameter has one of these values, or if `negated`, none of them.
struct TagTest {
  std::size_t parameter = 0;
  std::vector<std::int64_t> values;
  bool negated = false;
};

/// A constant, or a parameter of the caller that it hands on, or neither.
struct TagArgument {
  std::optional<std::int64_t> value;
  std::optional<std::size_t> parameter;
};

inline bool may_run(std::span<const TagTest> tests, const Tags &tags) {
  return std::ranges::all_of(tests, [&](const TagTest &test) {
    return test.parameter >= tags.size() || !tags[test.parameter] ||
           (std::ranges::count(test.values, *tags[test.parameter]) > 0) != test.negated;
  });
}

inline Tags tags_of(std::span<const TagArgument> arguments, const Tags &caller) {
  Tags tags;
  for (const TagArgument &each : arguments)
    tags.push_back(each.parameter && *each.parameter < caller.size() ? caller[*each.parameter] : each.value);
  return tags;
}

} // namespace mixtune::analyze
