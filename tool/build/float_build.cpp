#include "tool/build/float_build.h"

#include "support/error.h"
#include "tool/build/bisection.h"
#include "tool/build/compiler/added_flags.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <tuple>

namespace mixtune {
namespace {

void apply_variant(const BuildVariant &variant, const Recipe &recipe, BuildConfig &build) {
  build.single.reset();
  if (!variant.place.empty()) build.place = variant.place;
  if (!variant.command.empty()) {
    build.command = variant.command;
    if (!variant.program.empty()) build.program = variant.program;
    // Another command builds in the default precision, which the patch leaves as it is.
    std::erase_if(build.also, [](const BuildVariant &other) { return !other.command.empty(); });
  } else if (build.command.empty()) {
    build.flags = with_flags(build.flags, variant.flags);
  } else {
    build.added_flags = join_macro_flags(variant.flags);
    std::set<std::string> compilers;
    for (const CompileCommand &command : recipe.commands)
      compilers.insert(std::filesystem::path(command.arguments.front()).filename());
    if (!recipe.linker.empty()) compilers.insert(std::filesystem::path(recipe.linker.front()).filename());
    build.added_to.assign(compilers.begin(), compilers.end());
  }
}

Config float_config(Project &default_build, const BuildVariant &variant) {
  Config config = default_build.config();
  if (!variant.command.empty() && config.build.command.empty())
    throw Error(Status::usage, "the float build has a 'command', and [build] has 'sources'", variant.place,
                "give it 'flags'");
  const Recipe &recipe = default_build.builder().recipe();
  apply_variant(variant, recipe, config.build);
  for (Input &input : config.inputs) {
    if (!variant.command.empty() && (!input.command.empty() || !input.program.empty()))
      throw Error(Status::usage, "an input has a build of its own, which the float build's 'command' would replace",
                  input.place, "give the float build 'flags'");
    if (input.build) apply_variant(variant, recipe, *input.build);
  }
  for (Check &check : config.checks) check.of_float_build = true;
  // A 16-bit format would change the default build too.
  config.search.formats = SearchConfig().formats;
  return config;
}

/// A compiler that runs out of sight, in a container say, cannot be given flags.
void require_flags_arrived(Project &project) {
  const BuildConfig &build = project.config().build;
  for (const CompileCommand &command : project.builder().recipe().commands)
    for (const std::string &flag : build.added_flags)
      if ((flag.starts_with("-D") || flag.starts_with("-U")) && std::ranges::count(command.arguments, flag) == 0)
        throw Error(Status::original_failed,
                    fmt::format("{} did not reach the compiler of {}", flag,
                                std::filesystem::path(command.file).filename().string()),
                    build.place, "give the float build's own 'command' under [build.single]");
}

/// What is narrower than fp64 in a model, by names that mean the same in a model of another configuration.
class NarrowText {
public:
  explicit NarrowText(const Model &model) {
    const auto is_narrow = [](Format format) { return format != Format::fp64 && format != Format::follow; };
    for (const Variable &variable : model.variables)
      if (is_narrow(model.units[variable.unit].original)) places_.insert(key(model, variable.place, std::nullopt));
    for (const Node &node : model.nodes)
      if (node.unit == none && is_narrow(node.original)) places_.insert(key(model, node.place, node.op));
    for (const Site &site : model.sites)
      if (shows_format(site.form) && is_narrow(site.original))
        ranges_.emplace(model.files[site.range.file].path, site.range.begin);
  }

  [[nodiscard]] bool has(const Model &model, const Variable &variable) const {
    return places_.contains(key(model, variable.place, std::nullopt));
  }

  [[nodiscard]] bool has(const Model &model, const Node &node) const {
    return places_.contains(key(model, node.place, node.op));
  }

  [[nodiscard]] bool has(const Model &model, const Site &site) const {
    return shows_format(site.form) && ranges_.contains({model.files[site.range.file].path, site.range.begin});
  }

private:
  using Key = std::tuple<std::string, int, int, std::optional<Op>>;

  static Key key(const Model &model, const Place &place, std::optional<Op> op) {
    return {place.file == none ? "" : model.files[place.file].path, place.line, place.column, op};
  }

  std::set<Key> places_;
  std::set<std::pair<std::string, int>> ranges_;
};

/// Pins and holds what is narrow in the default build too. Returns each unit's format there.
Vector keep_default_formats(Project &project, const Model &default_model) {
  const Model &model = project.model();
  const NarrowText narrow(default_model);
  std::set<UnitId> narrow_units;
  for (const Variable &variable : model.variables)
    if (narrow.has(model, variable)) narrow_units.insert(variable.unit);
  for (const NodeId n : model.nodes.ids())
    if (model.nodes[n].unit == none && narrow.has(model, model.nodes[n])) project.hold(n);
  for (const Site &site : model.sites) {
    if (!narrow.has(model, site)) continue;
    narrow_units.insert(id_in<UnitId>(site.subject));
    if (const auto node = id_in<NodeId>(site.subject); node != none && model.nodes[node].unit == none)
      project.hold(node);
  }

  Vector formats = original_vector(model);
  for (const UnitId u : model.units.ids()) {
    const Unit &unit = model.units[u];
    if (is_compute(unit) || unit.original == Format::fp64 || unit.variables.empty()) continue;
    if (!narrow_units.contains(u))
      formats[u] = Format::fp64;
    else if (!unit.pin || unit.pin->is_liftable())
      project.pin(u, Pin{"widening it would change the default build too", place_of(model, u)});
  }
  return formats;
}

} // namespace

std::optional<BuildVariant> find_float_build(const Project &project) {
  if (project.config().build.single) return project.config().build.single;
  std::vector<std::string> flags = float_build_flags(project.model().configurations);
  return flags.empty() ? std::nullopt : std::optional(BuildVariant{.flags = std::move(flags)});
}

void hold_wide_operations(Project &project) {
  const Model &model = project.model();
  for (const NodeId n : model.nodes.ids())
    if (model.nodes[n].unit == none && model.nodes[n].original == Format::fp64) project.hold(n);
}

FloatBuild::FloatBuild(Project &default_build, const BuildVariant &variant, Patches patches)
    : config_(float_config(default_build, variant)), project_(config_, {}, patches) {
  project_.set_default_build(default_build);
  require_flags_arrived(project_);
  hold_wide_operations(project_);
  default_formats_ = keep_default_formats(project_, default_build.model());
  if (default_formats_ == original_vector(project_.model()))
    throw Error(Status::usage, "no variable is a float in the float build and a double in the default one",
                variant.place, "name the macro that the project's type depends on");
}

} // namespace mixtune
