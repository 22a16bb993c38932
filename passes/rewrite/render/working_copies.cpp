#include "passes/rewrite/render/working_copies.h"

#include "passes/rewrite/source_text.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace mixtune {
namespace {

constexpr std::string_view copy_in_text = R"(#include <stdlib.h>
/* A float copy of the elements from first up to end, at the same positions. Null if there is no memory for it. */
static float *mixtune_copy_in(const double *from, size_t first, size_t end) {
  float *to = (float *)calloc(end, sizeof *to);
  for (size_t i = first; to && i < end; i++) to[i] = from[i];
  return to;
}
)";

// For a saved model that does not say which elements are stored.
constexpr std::string_view copy_back_text =
    R"(/* Stores the elements of a copy that have changed. The others keep all their digits. */
static void mixtune_copy_back(double *to, const float *from, size_t first, size_t end) {
  for (size_t i = first; i < end; i++) {
    const float before = to[i];
    if (memcmp(&before, &from[i], sizeof before) != 0) to[i] = from[i];
  }
}
)";

constexpr std::string_view apart_text = R"(#include <stdint.h>
/* Whether two ranges of memory have no byte in common. */
static int mixtune_apart(const void *first, const void *end, const void *other_first, const void *other_end) {
  return (uintptr_t)end <= (uintptr_t)other_first || (uintptr_t)other_end <= (uintptr_t)first;
}
)";

std::string bounds(const Extent &extent) {
  const auto address = [&](const std::string &position) {
    if (position == "0") return extent.name;
    return fmt::format(fmt::runtime(position.find(' ') == std::string::npos ? "{} + {}" : "{} + ({})"), extent.name,
                       position);
  };
  return address(extent.first) + ", " + address(extent.end);
}

/// A copy would hide what is written through one pointer from the other.
std::vector<std::string> overlap_tests(const CopyBuffers &copies) {
  const WorkingCopy &function = *copies.function;
  const auto has_copy = [&](const Extent &extent) { return std::ranges::count(copies.buffers, &extent) > 0; };
  std::vector<std::string> tests;
  for (auto one = function.extents.begin(); one != function.extents.end(); ++one)
    for (auto other = std::next(one); other != function.extents.end(); ++other)
      if ((one->written || other->written) && (has_copy(*one) || has_copy(*other)))
        tests.push_back(fmt::format("mixtune_apart({}, {})", bounds(*one), bounds(*other)));
  return tests;
}

std::string unused_name(std::string name, std::string_view source) {
  while (source.find(name) != std::string_view::npos) name += '_';
  return name;
}

/// The indentation of the body's first line, or two spaces more than the function's if it starts on the same line.
std::string body_indent(std::string_view source, int body) {
  const auto first = static_cast<int>(std::min(source.find_first_not_of(" \t\r\n", body), source.size()));
  return starts_line(source, first) && !indent_at(source, first).empty() ? std::string(indent_at(source, first))
                                                                         : std::string(indent_at(source, body)) + "  ";
}

std::string head_of(const StoredElements::Level &level) {
  if (level.counter.empty()) return fmt::format("if ({} > 0)", level.bound);
  const bool ascends = level.step > 0;
  const std::string step = std::abs(level.step) == 1
                               ? (ascends ? "++" : "--")
                               : fmt::format(" {}= {}", ascends ? '+' : '-', std::abs(level.step));
  return fmt::format("for (long long {0} = {1}; {0} {2} {3}; {0}{4})", level.counter, level.first,
                     ascends ? "<" : ">=", level.bound, step);
}

/// The lines that store the copy's elements back, each indented by its depth in `step`s.
std::vector<std::string> copy_back_lines(const Extent &extent, const std::string &copy, const std::string &step) {
  std::vector<std::string> lines;
  for (const StoredElements &elements : extent.stores) {
    std::string indent;
    for (const StoredElements::Level &level : elements.levels) {
      lines.push_back(indent + head_of(level));
      indent += step;
    }
    lines.push_back(fmt::format("{0}{1}[{3}] = {2}[{3}];", indent, extent.name, copy, elements.index));
  }
  return lines;
}

} // namespace

TextEdit call_worker(const Delegate &delegate, std::string_view source, Definitions &definitions) {
  const WorkingCopy &function = *delegate.copies.function;
  const std::string &worker = delegate.worker_name;
  const std::string indent = body_indent(source, function.body.begin);
  const std::string step = indent.substr(std::min(indent.size() - 1, indent_at(source, function.before.begin).size()));
  std::string text;
  const auto line = [&](int depth, const std::string &code) {
    text += "\n" + indent;
    for (; depth > 0; --depth) text += step;
    text += code;
  };
  const auto define = [&](const std::string &name, const std::string &definition) {
    definitions.add(function.top_level, {name, definition});
  };

  std::vector<std::pair<const Extent *, std::string>> copies;
  std::vector<std::string> arguments = function.parameters;
  std::vector<std::string> names;
  for (const Extent *extent : delegate.copies.buffers) {
    copies.emplace_back(extent, names.emplace_back(unused_name(extent->name + "_copy", source)));
    std::ranges::replace(arguments, extent->name, names.back());
  }
  define("mixtune_copy_in", std::string(copy_in_text));
  std::vector<std::string> conditions = function.conditions;
  for (std::string &test : overlap_tests(delegate.copies)) {
    conditions.push_back(std::move(test));
    define("mixtune_apart", std::string(apart_text));
  }

  line(0, fmt::format("/* {} does the work in float, on copies. The code below runs only where those cannot be made.",
                      worker));
  line(0, " * Make any change to both. `mixtune check` compares them. */");
  line(0, conditions.empty() ? "{" : fmt::format("if ({}) {{", fmt::join(conditions, " && ")));
  for (const auto &[extent, name] : copies)
    line(1, fmt::format("float *{} = mixtune_copy_in({}, {}, {});", name, extent->name, extent->first, extent->end));
  line(1, fmt::format("if ({}) {{", fmt::join(names, " && ")));
  const std::string &type = delegate.result_type;
  const std::string result = type.empty() ? "" : unused_name("copy_result", source);
  line(2, fmt::format("{}{}({});", type.empty() ? "" : fmt::format("const {} {} = ", type, result), worker,
                      fmt::join(arguments, ", ")));
  for (const auto &[extent, name] : copies) {
    const std::vector<std::string> stores = copy_back_lines(*extent, name, step);
    for (const std::string &store : stores) line(2, store);
    if (!extent->written || !stores.empty()) continue;
    line(2, fmt::format("mixtune_copy_back({}, {}, {}, {});", extent->name, name, extent->first, extent->end));
    define("mixtune_copy_back", "#include <string.h>\n" + std::string(copy_back_text));
  }
  for (const std::string &name : names) line(2, fmt::format("free({});", name));
  line(2, type.empty() ? "return;" : fmt::format("return {};", result));
  line(1, "}");
  if (names.size() > 1)
    for (const std::string &name : names) line(1, fmt::format("free({});", name));
  line(0, "}");
  return {function.body, with_newlines_of(source, text), TextEdit::definition};
}

} // namespace mixtune
