// The file's text. choices.cpp finds its ids in a model.
#include "tool/report/stored/precision_file.h"

#include "passes/model/opt_in.h"
#include "passes/rewrite/plan/frame_edits.h"
#include "support/error.h"
#include "support/files.h"
#include "support/stored_format.h"
#include "support/text.h"
#include "tool/config/build_variant.h"
#include "tool/config/table.h"

#include <algorithm>
#include <cfloat>
#include <fmt/format.h>

namespace mixtune {

namespace {

StoredFormat<toml::table> vector_format() { return {.name = "a precision vector", .upgrades = {}}; }

constexpr std::string_view line_example =
    R"(a line reads "heat.c::main::now" = { original = "fp64", format = "fp32" })";

toml::table read_document(const std::filesystem::path &path) {
  return parse_toml(read_file(path), path.string(), std::string(line_example));
}

Format read_format(const Table &line, std::string_view key) {
  const std::optional<std::string> name = line.text(key);
  if (!name) throw line.error(key, "be given", std::string(line_example));
  const std::optional<Format> format = parse_format(*name);
  if (!format) throw line.error(key, fmt::format(R"(be "fp64", "fp32", "fp16" or "bf16", and is "{}")", *name));
  return *format;
}

ChosenFormat read_choice(const Table &variables, std::string_view id, const std::string &file) {
  const toml::table *values = variables.node(id)->as_table();
  if (values == nullptr)
    throw variables.error(id, "have its original and its chosen format", std::string(line_example));
  const Table line(*values, file, {"original", "format", "itself"});
  return {std::string(id), read_format(line, "original"), read_format(line, "format"), line.place(),
          line.flag("itself").value_or(false)};
}

std::string float_build_table(const BuildVariant &variant) {
  std::string flags;
  for (const std::string &flag : variant.flags) flags += (flags.empty() ? "" : ", ") + toml_string(flag);
  std::string text = "# The variables are those of the project's own float build.\n[float_build]\n";
  if (!flags.empty()) text += fmt::format("flags = [{}]\n", flags);
  if (!variant.command.empty()) text += fmt::format("command = {}\n", toml_string(variant.command));
  if (!variant.program.empty()) text += fmt::format("program = {}\n", toml_string(variant.program));
  return text + "\n";
}

} // namespace

std::string to_precision_file(const Model &model, const Vector &vector,
                              const std::map<std::string, std::string> &reasons, const MergedFormats &merged,
                              const std::optional<BuildVariant> &float_build) {
  std::vector<VariableId> variables;
  std::vector<ChosenFormat> choices;
  for (const UnitId u : model.units.ids()) {
    const Unit &unit = model.units[u];
    const Format before = merged.before.empty() ? unit.original : merged.before[u];
    const Format after = merged.after.empty() || vector[u] != unit.original ? vector[u] : merged.after[u];
    if ((after == before && after == unit.original) || unit.follows != none) continue;
    for (const VariableId v : unit.variables) {
      variables.push_back(v);
      choices.push_back({model.variables[v].id, before, after});
    }
  }
  const std::vector<std::vector<VariableId>> meant = find_variables(model, choices);

  // Sorted by id, so that the file's history shows only what a new search changed.
  std::map<UnitId, std::vector<std::string>> lines_by_unit;
  for (std::size_t i = 0; i < choices.size(); ++i)
    lines_by_unit[model.variables[variables[i]].unit].push_back(fmt::format(
        "{} = {{ original = \"{}\", format = \"{}\"{} }}\n", toml_string(choices[i].id), to_string(choices[i].original),
        to_string(choices[i].format), meant[i] == std::vector{variables[i]} ? "" : ", itself = true"));
  std::vector<std::vector<std::string>> blocks;
  for (auto &[unit, lines] : lines_by_unit) std::ranges::sort(blocks.emplace_back(std::move(lines)));
  std::ranges::sort(blocks, {},
                    [](const auto &lines) { return std::pair(lines.size() > 1, std::string_view(lines[0])); });

  std::string build = float_build ? float_build_table(*float_build) : "";
  if (needs_opt_in(model, vector))
    build = fmt::format("# The patch is off unless the build has {}.\nopt_in = true\n\n", opt_in_flag);
  std::string text = fmt::format("# A precision vector for 'mixtune check' and 'mixtune apply --vector'.\n"
                                 "# To keep a variable as it was, delete its line.\nformat = {}\n\n{}[variables]\n",
                                 vector_format().version(), build);
  for (const std::vector<std::string> &lines : blocks) {
    if (lines.size() > 1) text += "\n# Tied to one format: any one of these lines changes them all.\n";
    for (const std::string &line : lines) text += line;
  }
  if (!reasons.empty()) text += "\n# Why these stay wide. 'mixtune apply' writes each as a comment.\n[reasons]\n";
  for (const auto &[id, reason] : reasons) text += fmt::format("{} = {}\n", toml_string(id), toml_string(reason));
  return text;
}

std::vector<std::string> read_wide_reasons(const Model &model, const std::filesystem::path &path) {
  const toml::table document = read_document(path);
  const toml::table *values = Table(document, path.string()).table("reasons");
  if (values == nullptr) return {};
  const Table listed(*values, path.string());
  std::vector<std::string> reasons(model.units.size());
  for (const Variable &variable : model.variables)
    if (std::optional<std::string> reason = listed.text(variable.id)) reasons[variable.unit] = std::move(*reason);
  return reasons;
}

std::string frames_table(const std::map<std::string, Shift> &shifts) {
  std::string text =
      shifts.empty()
          ? ""
          : "\n# Where they narrow, these are stored in units of 2^scale, or as their difference from an offset.\n[frames]\n";
  for (const auto &[id, shift] : shifts)
    text += shift.exponent != 0 ? fmt::format("{} = {{ scale = {} }}\n", toml_string(id), shift.exponent)
                                : fmt::format("{} = {{ offset = {} }}\n", toml_string(id), shift.offset);
  return text;
}

FramedProgram read_frames(const Model &model, std::span<const std::string> sources, const std::filesystem::path &path) {
  constexpr int widest_scale = 1000;
  const toml::table document = read_document(path);
  const toml::table *values = Table(document, path.string()).table("frames");
  if (values == nullptr || has_merged_frames(sources)) return {};
  const Table frames(*values, path.string());
  Shifts shifts;
  std::map<UnitId, std::string> ids;
  for (const auto &[key, node] : *values) {
    const std::string id(key.str());
    const auto variable = std::ranges::find(model.variables, id, &Variable::id);
    if (variable == model.variables.end()) throw unknown_id(model, {}, {.id = id, .place = frames.place(id)});
    const Table line(*frames.table(id), path.string(), {"scale", "offset"});
    const Shift shift{static_cast<int>(line.integer("scale", -widest_scale, widest_scale).value_or(0)),
                      line.number("offset", -DBL_MAX).value_or(0)};
    if (shift != Shift()) shifts[variable->unit] = shift;
    ids[variable->unit] = id;
  }
  FramedProgram framed = make_frames(Statements(model), shifts);
  if (framed.refused != none)
    throw Error(Status::usage,
                fmt::format("'{}' cannot be stored so: {}", ids[framed.refused],
                            framed.place.file == none
                                ? "some of its numbers are read or set where no conversion can go"
                                : "its use at " + describe(model, framed.place) + " cannot take a conversion"),
                frames.place(ids[framed.refused]), "run 'mixtune tune' again");
  return framed;
}

std::optional<BuildVariant> read_float_build(const std::filesystem::path &path) {
  const toml::table document = read_document(path);
  const toml::table *values = Table(document, path.string()).table("float_build");
  return values == nullptr ? std::nullopt : std::optional(parse_build_variant(*values, path.string()));
}

bool read_opt_in(const std::filesystem::path &path) {
  const toml::table document = read_document(path);
  return Table(document, path.string()).flag("opt_in").value_or(false);
}

std::vector<ChosenFormat> read_choices(const std::filesystem::path &path) {
  const std::string file = path.string();
  toml::table document = read_document(path);
  if (!document.contains("format"))
    throw Error(Status::usage, "is not a precision vector: it has no 'format = 1'", file,
                "'mixtune tune' writes one, as mixtune-out/precision.toml");
  vector_format().upgrade(document, document["format"].value_exact<std::int64_t>().value_or(0),
                          Table(document, file).place("format"), "make the vector again with 'mixtune tune'");

  const toml::table *values =
      Table(document, file, {"format", "opt_in", "float_build", "variables", "frames", "reasons"}).table("variables");
  if (values == nullptr) return {};
  const Table variables(*values, file);
  std::multimap<toml::source_index, ChosenFormat> by_line;
  for (const auto &[id, node] : *values) by_line.emplace(node.source().begin.line, read_choice(variables, id, file));
  std::vector<ChosenFormat> choices;
  for (auto &[line, choice] : by_line) choices.push_back(std::move(choice));
  return choices;
}

Vector read_precision_file(const Model &model, const std::filesystem::path &path) {
  return to_vector(model, read_choices(path));
}

} // namespace mixtune
