#include "passes/rewrite/working_copies.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sstream>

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
std::vector<std::string> overlap_tests(const WorkingCopy &function, const Formats &formats) {
  std::vector<std::string> tests;
  for (auto one = function.extents.begin(); one != function.extents.end(); ++one)
    for (auto other = std::next(one); other != function.extents.end(); ++other)
      if ((one->written || other->written) && (is_copied(*one, formats) || is_copied(*other, formats)))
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

/// The lines that store the copy's elements back, each indented by its depth in `step`s.
std::vector<std::string> copy_back_lines(const Model &model, const Extent &extent, const std::string &copy,
                                         const std::string &step) {
  std::vector<std::string> lines;
  for (const Site &site : model.sites) {
    if (id_in<UnitId>(site.subject) != extent.copy || !is_copy_back(model, site)) continue;
    std::istringstream statement(fmt::format(fmt::runtime(site.text.fp32), copy));
    for (std::string indent, line; std::getline(statement, line); indent += step) lines.push_back(indent + line);
  }
  return lines;
}

} // namespace

bool is_copy_back(const Model &model, const Site &site) {
  return site.kind == SiteKind::replacement &&
         std::ranges::count(model.working_copies, site.range, &WorkingCopy::body) > 0;
}

Edit call_worker(const Model &model, const WorkingCopy &function, const std::string &worker, const Formats &formats,
                 std::string_view source, Definitions &definitions) {
  const std::string indent = body_indent(source, function.body.begin);
  const std::string step = indent.substr(std::min(indent.size() - 1, indent_at(source, function.before.begin).size()));
  std::string text;
  const auto line = [&](int depth, const std::string &code) {
    text += "\n" + indent;
    for (; depth > 0; --depth) text += step;
    text += code;
  };
  const auto define = [&](const std::string &name, const std::string &definition) {
    definitions.add(function.top_level, guarded(name, definition));
  };

  std::vector<std::pair<const Extent *, std::string>> copies;
  std::vector<std::string> arguments = function.parameters;
  std::vector<std::string> names;
  for (const Extent &extent : function.extents) {
    if (!is_copied(extent, formats)) continue;
    copies.emplace_back(&extent, names.emplace_back(unused_name(extent.name + "_copy", source)));
    std::ranges::replace(arguments, extent.name, names.back());
  }
  define("mixtune_copy_in", std::string(copy_in_text));
  std::vector<std::string> conditions = function.conditions;
  for (std::string &test : overlap_tests(function, formats)) {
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
  const std::string type =
      function.result == none ? function.result_type : std::string(traits(formats.units[function.result]).type);
  const std::string result = type.empty() ? "" : unused_name("copy_result", source);
  line(2, fmt::format("{}{}({});", type.empty() ? "" : fmt::format("const {} {} = ", type, result), worker,
                      fmt::join(arguments, ", ")));
  for (const auto &[extent, name] : copies) {
    const std::vector<std::string> stores = copy_back_lines(model, *extent, name, step);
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
  return {function.body, with_newlines_of(source, text), Edit::definition};
}

} // namespace mixtune
