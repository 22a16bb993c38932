#include "tool/build/project.h"

#include "passes/model/stored/json.h"
#include "passes/model/stored/sources.h"
#include "passes/rewrite/merged_switch.h"
#include "passes/rewrite/plan/configured_types.h"
#include "passes/rewrite/probing/marks.h"
#include "passes/rewrite/source_text.h"
#include "passes/rewrite/words.h"
#include "support/error.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/words.h"
#include "tool/build/analyzer.h"
#include "tool/build/bisection.h"

#include <algorithm>
#include <fmt/format.h>
#include <fnmatch.h>
#include <re2/re2.h>
#include <utility>

namespace mixtune {
namespace {

namespace fs = std::filesystem;

Model analyze_original(Workspace &workspace, Patches patches) {
  const Config &config = workspace.config();
  Builder &builder = workspace.builder();
  const Recipe &recipe = builder.recipe();
  try {
    Outside outside = builder.outside();
    if (patches == Patches::handed_back)
      outside.others = {workspace.named_configurations(), config.build.ignore_configurations};
    for (const std::string &warning : outside.warnings) fmt::print(stderr, "mixtune: warning: {}\n", warning);
    std::string warnings;
    Model model = run_analyzer(recipe, config.root, config.libraries, outside, &warnings, config.jobs);
    fmt::print(stderr, "{}", warnings);
    return model;
  } catch (const Error &error) {
    // If the user's own compiler fails too, its message is the one to show.
    if (error.status() == Status::original_failed) builder.original();
    throw;
  }
}

/// The flags that decide what each source means, with the folders left out, which differ between machines.
std::vector<std::string> meanings(const std::vector<CompileCommand> &commands) {
  std::vector<std::string> lines;
  for (const CompileCommand &command : commands) {
    std::vector<std::string> flags = clang_flags(command);
    std::erase_if(flags, [](const std::string &flag) {
      return !flag.starts_with("-D") && !flag.starts_with("-U") && !flag.starts_with("-std") && flag != "-fopenmp";
    });
    std::erase_if(flags, [](const std::string &flag) { return flag.find('/') != std::string::npos; });
    flags.insert(flags.begin(), fs::path(command.file).filename());
    lines.push_back(quote_words(flags));
  }
  std::ranges::sort(lines);
  return lines;
}

Model read_model(const std::string &file, Builder &builder) {
  Model model = parse_model(read_file(file), file);
  const std::vector<std::string> then = meanings(model.commands);
  const std::vector<std::string> now = meanings(builder.recipe().commands);
  const auto [old_line, new_line] = std::ranges::mismatch(then, now);
  if (old_line == then.end() && new_line == now.end()) return model;
  throw Error(Status::usage,
              fmt::format("was made for another build: it has '{}' where this one has '{}'",
                          old_line == then.end() ? "" : *old_line, new_line == now.end() ? "" : *new_line),
              file, "make the model again with 'mixtune analyze --json'");
}

std::map<Falsified, Edits> inflated(const Model &model, std::span<const std::string> sources) {
  std::map<Falsified, Edits> edits;
  for (const auto &[kind, what] : {std::pair(MarkKind::timer, Falsified::timers), {MarkKind::size, Falsified::sizes}})
    for (ChangedFile &change : inflate_marks(model, sources, kind)) edits[what][change.path] = std::move(change.text);
  return edits;
}

/// The helpers of a merged patch hold numbers as a file has them. Another format there would change the file.
void pin_file_formats(Model &model) {
  static const RE2 in_file_format(R"(::mixtune_(?:f?(?:read|write)_\w+.*::(?:block|value)\b|stored_\w+::))");
  for (const Variable &variable : model.variables)
    if (variable.kind != VariableKind::compute && variable.kind != VariableKind::cast &&
        RE2::PartialMatch(variable.id, in_file_format))
      model.units[variable.unit].pin = {.reason = "an earlier patch keeps a file's format with it",
                                        .place = variable.place};
}

bool matches(const std::string &glob, const Variable &variable) {
  return variable.id == glob || fnmatch(glob.c_str(), variable.id.c_str(), 0) == 0;
}

/// Whether each unit has a variable that one of the globs matches.
std::vector<bool> matching_units(const Model &model, const std::vector<std::string> &globs, const std::string &place) {
  std::vector<bool> matched(model.units.size());
  for (const std::string &glob : globs) {
    bool any = false;
    for (const Variable &variable : model.variables)
      if (matches(glob, variable)) any = matched[variable.unit] = true;
    if (any) continue;
    std::vector<std::string> names;
    for (const Variable &variable : model.variables) names.insert(names.end(), {variable.id, "*::" + variable.name});
    throw Error(Status::usage,
                fmt::format("'{}' matches no variable", glob) +
                    (names.empty() ? "" : fmt::format("; did you mean '{}'?", nearest_name(glob, names))),
                place, "'mixtune analyze' lists the ids");
  }
  return matched;
}

bool guards_interface(const Unit &unit) { return unit.pin && unit.pin->guards_other_code(); }

void lift_interface_pin(Model &model, UnitId unit) {
  for (const UnitId each : model.units.ids())
    if (Unit &held = model.units[each]; (each == unit || held.follows == unit) && guards_interface(held))
      held.pin = std::exchange(held.precaution, std::nullopt);
}

} // namespace

Project::Project(const Config &config, const std::string &model_file, Patches patches)
    : Workspace(config), has_saved_model_(!model_file.empty()),
      model_(model_file.empty() ? analyze_original(*this, patches) : read_model(model_file, builder())),
      sources_(read_sources(model_, config.root)) {
  if (!model_file.empty()) require_interface_kept(model_file);
  if (patches == Patches::handed_back) pin_for_other_configurations(model_, sources_);
  pin_file_formats(model_);
  link_twins();
  set_marked_edits(inflated(model_, sources_));
  apply_unpin();
}

void Project::link_twins() {
  if (model_.routine_calls.empty()) return;
  twin_flags_ = find_twin_flags(builder().recipe(), new_folder("twins"), model_);
  std::vector<std::string> flags;
  for (const TwinFlag &each : twin_flags_)
    if (std::ranges::count(flags, each.flag) == 0) flags.push_back(each.flag);
  link_also(std::move(flags));
}

std::vector<std::string> Project::link_advice(const Vector &vector) const {
  return describe_twin_flags(config(), model_, twin_flags_, vector);
}

/// The analyzer makes those pins, so a model that was saved without the key lacks them.
void Project::require_interface_kept(const std::string &model_file) const {
  if (config().build.interface.empty() || std::ranges::any_of(model_.units, guards_interface)) return;
  const Edits narrowed = edits(uniform_vector(model_, Format::fp32));
  for (const std::string &file : config().build.interface)
    if (narrowed.contains(file))
      throw Error(Status::usage, fmt::format("was made without {} in 'interface'", file), model_file,
                  "make the model again with 'mixtune analyze --json'");
}

void Project::apply_unpin() {
  const SearchConfig &search = config().search;
  // An entry that lifts the pin of an interface says that its users were checked, and nothing about rounding.
  std::vector<std::string> globs;
  std::vector<std::string> for_rounding;
  std::vector<bool> for_interface(model_.units.size());
  for (const std::string &entry : search.unpin) {
    const bool prefixed = entry.starts_with(precaution_prefix);
    const std::string &glob = globs.emplace_back(entry.substr(prefixed ? precaution_prefix.size() : 0));
    const std::vector<bool> matched = matching_units(model_, {glob}, search.place);
    bool any = false;
    for (const UnitId unit : model_.units.ids())
      if (!prefixed && matched[unit] && guards_interface(model_.units[unit])) any = for_interface[unit] = true;
    if (!any) for_rounding.push_back(glob);
  }
  unpinned_ = matching_units(model_, for_rounding, search.place);
  under_unpin_ = matching_units(model_, globs, search.place);
  for (const UnitId unit : model_.units.ids()) {
    if (for_interface[unit]) lift_interface_pin(model_, unit);
    const std::optional<Pin> &pin = model_.units[unit].pin;
    if (unpinned_[unit] && pin && pin->kind == PinKind::precaution) lift_pin(unit);
    if (!under_unpin_[unit] || !pin || pin->is_liftable()) continue;
    const auto is_named = [&](VariableId v) {
      return std::ranges::any_of(globs, [&](const std::string &glob) { return matches(glob, model_.variables[v]); });
    };
    const Variable &variable = model_.variables[*std::ranges::find_if(model_.units[unit].variables, is_named)];
    if (variable.kind == VariableKind::compute) continue;
    fmt::print(stderr, "{}: warning: 'unpin' cannot lift the pin on '{}': {}\n",
               describe(model_, pin->place.file == none ? variable.place : pin->place), variable.id, pin->reason);
  }
}

void lift_pin(Model &model, UnitId unit) {
  model.units[unit].pin.reset();
  for (Unit &copy : model.units)
    if (copy.follows == unit && copy.pin && copy.pin->is_liftable()) copy.pin.reset();
}

std::vector<bool> Project::kept() const { return matching_units(model_, config().search.keep, config().search.place); }

void Project::apply_search_limits() {
  const SearchConfig &search = config().search;
  const std::vector<bool> kept = matching_units(model_, search.keep, search.place);
  const std::vector<bool> chosen = matching_units(model_, search.only, search.place);
  for (const UnitId u : model_.units.ids()) {
    if (!is_tunable(model_.units[u])) continue;
    if (kept[u])
      pin(u, "'keep' lists it");
    else if (!search.only.empty() && !chosen[u])
      pin(u, "'only' does not list it");
  }
  for (const Variable &variable : model_.variables)
    if (const std::optional<Transform> kind = gene_kind(variable.name); kind && !search.transform.contains(*kind))
      pin(variable.unit, "'transform' does not list it");
}

void Project::pin(UnitId unit, const std::string &reason) {
  model_.units[unit].pin = {.reason = reason, .place = place_of(model_, unit), .remedy = "change what [search] lists"};
}

void Project::set_switch(const std::string &macro) {
  if (!macro.empty()) require_free_macro(model_, sources_, macro);
  style_.switch_macro = macro;
}

bool Project::can_opt_in() const {
  return style_.switch_macro.empty() && wide_edits().empty() && !find_merged_switch(model_, sources_) &&
         !has_word(sources_, opt_in_macro);
}

PatchStyle Project::style_for(const Vector &vector) const {
  if (!needs_opt_in(model_, vector)) return style_;
  return {.switch_macro = std::string(opt_in_macro), .opt_in = true, .wide_reasons = style_.wide_reasons};
}

std::vector<ChangedFile> Project::tuned_changes(const Vector &vector) const {
  std::vector<ChangedFile> changes = rewrite(model_, sources_, vector, style_for(vector));
  for (ChangedFile &change : changes)
    if (change.file == none && is_opt_in_header(change.path))
      change.text = with_macro_defined(change.text, opt_in_macro);
  return changes;
}

Edits Project::edits(const Choice &choice, const PatchStyle &style) const {
  Edits edits;
  for (ChangedFile &change : rewrite(model_, sources_, choice, style))
    edits.emplace(change.path, std::move(change.text));
  return edits;
}

fs::path Project::patch_folder(const Edits &edits) const {
  const auto is_near = [&](const auto &edit) { return is_under(config().root / edit.first, config().folder); };
  return std::ranges::all_of(edits, is_near) ? config().folder : config().root;
}

std::string Project::patch(const Edits &edits) const {
  const fs::path folder = patch_folder(edits);
  std::vector<ChangedFile> changes;
  for (const auto &[path, text] : edits) {
    const auto known = std::ranges::find(model_.files, path, &SourceFile::path);
    changes.push_back({known == model_.files.end() ? none : FileId(known - model_.files.begin()),
                       (config().root / path).lexically_relative(folder), text});
  }
  const fs::path top = repository_top(folder);
  return make_patch(sources_, changes, top.empty() || top == folder ? "" : folder.lexically_relative(top) / "");
}

} // namespace mixtune
