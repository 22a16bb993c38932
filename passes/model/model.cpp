#include "passes/model/model.h"

#include "passes/model/resolve.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {

std::string_view to_string(VariableKind kind) {
  constexpr std::array<std::string_view, 7> names{"local", "global", "parameter", "result", "field", "cast", "compute"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string describe(const Model &model, const Place &place) {
  return place.file == none ? "" : fmt::format("{}:{}", model.files[place.file].path, place.line);
}

Pin in_configuration(Pin pin, const std::string &configuration) {
  if (configuration.empty()) return pin;
  pin.configuration = configuration;
  pin.reason += fmt::format(", in the configuration '{}'", configuration);
  pin.remedy = fmt::format("list \"{}\" under 'ignore_configurations', if that need not keep working", configuration);
  if (pin.kind == PinKind::necessary) pin.kind = PinKind::interface;
  return pin;
}

bool is_tunable(const Unit &unit) { return !unit.pin && unit.follows == none && !unit.variables.empty(); }

bool is_translated(const Node &node) {
  const double size = std::abs(node.value.value_or(0));
  return node.op == Op::constant && node.original == Format::fp64 && size != 0 && (size > FLT_MAX || size < FLT_MIN);
}

Format allowed_format(const Unit &unit, Format format) {
  return unit.packable || format == unit.original ? format : unpacked(format);
}

InstanceId owner_of_text(const Model &model, const Range &text, InstanceId instance) {
  const auto holds_text = [&](const Declaration &declaration) { return declaration.text.contains(text); };
  return instance != none &&
                 std::ranges::any_of(model.functions[model.instances[instance].function].declarations, holds_text)
             ? instance
             : none;
}

Vector original_vector(const Model &model) {
  Vector vector;
  vector.reserve(model.units.size());
  for (const Unit &unit : model.units) vector.push_back(unit.original);
  return vector;
}

Vector uniform_vector(const Model &model, Format format) {
  Vector vector = original_vector(model);
  for (const UnitId u : model.units.ids())
    if (is_tunable(model.units[u]) && !is_compute(model.units[u])) vector[u] = allowed_format(model.units[u], format);
  if (format == Format::fp64) return vector;

  const Formats formats = resolve(model, vector);
  std::vector<bool> wide_operation(model.nodes.size());
  std::vector<bool> wide_value(model.nodes.size());
  std::vector<bool> reads(model.nodes.size());
  for (const NodeId n : model.nodes.ids()) {
    const Node &node = model.nodes[n];
    const bool wide = formats.nodes[n] == Format::fp64;
    // On a GPU, even arithmetic on nothing but integers and literals is too slow in fp64.
    if (node.op == Op::integer && node.instance != none)
      reads[n] = model.functions[model.instances[node.instance].function].device;
    if (node.op == Op::load || node.op == Op::fixed) {
      reads[n] = true;
      wide_value[n] = wide;
    }
    if (wide && is_arithmetic(node.op) && !node.rigid) wide_operation[n] = true;
    if (node.parent != none) {
      for (std::vector<bool> *flags : {&wide_operation, &wide_value, &reads})
        if ((*flags)[n]) (*flags)[node.parent] = true;
    } else if (node.compute != none && wide_operation[n] && reads[n] && !wide_value[n]) {
      const UnitId follows = model.units[node.compute].follows;
      const UnitId unit = follows == none ? node.compute : follows;
      if (is_tunable(model.units[unit])) vector[unit] = Format::fp32;
    }
  }
  return vector;
}

} // namespace mixtune
