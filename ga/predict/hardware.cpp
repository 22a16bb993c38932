#include "ga/predict/hardware.h"

#include "support/error.h"
#include "support/files.h"
#include "support/nesting.h"
#include "support/stored_format.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <toml++/toml.h>

namespace mixtune {
namespace {

StoredFormat<toml::table> hardware_format() { return {.name = "a hardware profile", .upgrades = {}}; }

std::map<std::string, std::string_view> shipped() {
  return {
#include "hardware_profiles.inc"
  };
}

class Reader {
public:
  explicit Reader(const std::string &origin) : origin_(origin) {}

  [[nodiscard]] Hardware hardware(toml::table table) const {
    hardware_format().upgrade(table, table["format"].value_or(std::int64_t{0}), origin_,
                              "make one with 'mixtune calibrate'");
    check_keys(
        table,
        {"format", "name", "gigahertz", "math", "iteration", "add_latency", "fused", "memory", "scalar", "vector"},
        {"transfer", "fp16", "bf16"});
    if (!table["name"].is_string()) fail(*table.get("name"), "'name' must be a string");
    if (!table["fused"].is_boolean()) fail(*table.get("fused"), "'fused' must be true or false");
    return {.name = table["name"].value_or(""),
            .gigahertz = number(*table.get("gigahertz")),
            .scalar = operations(*table.get("scalar")),
            .vector = operations(*table.get("vector")),
            .math = pair(*table.get("math")),
            .iteration = number(*table.get("iteration")),
            .add_latency = number(*table.get("add_latency")),
            .fused = table["fused"].value_or(false),
            .memory = memory(*table.get("memory")),
            .transfer = table.contains("transfer") ? number(*table.get("transfer")) : 0,
            .fp16 = conversion(table.get("fp16")),
            .bf16 = conversion(table.get("bf16"))};
  }

private:
  [[noreturn]] void fail(const toml::node &node, const std::string &cause) const {
    throw Error(Status::usage, cause, fmt::format("{}:{}", origin_, node.source().begin.line));
  }

  void check_keys(const toml::table &table, std::initializer_list<std::string_view> keys,
                  std::initializer_list<std::string_view> optional = {}) const {
    for (const auto &[key, value] : table)
      if (std::ranges::find(keys, key.str()) == keys.end() && std::ranges::count(optional, key.str()) == 0)
        fail(value, fmt::format("unknown key '{}'; the keys here are {}", key.str(),
                                fmt::join(keys.begin(), keys.end(), ", ")));
    for (const std::string_view key : keys)
      if (!table.contains(key)) fail(table, fmt::format("the key '{}' is missing", key));
  }

  [[nodiscard]] double number(const toml::node &node) const {
    const double value = node.is_number() ? node.value_or(-1.0) : -1;
    if (!std::isfinite(value) || value < 0) fail(node, "expected a number that is not negative");
    return value;
  }

  [[nodiscard]] FormatCosts pair(const toml::node &node) const {
    const toml::array *items = node.as_array();
    if (items == nullptr || items->size() != 2) fail(node, "expected a list of two numbers");
    return {number(items->front()), number(items->back())};
  }

  [[nodiscard]] std::optional<Conversions> conversion(const toml::node *node) const {
    if (node == nullptr) return std::nullopt;
    const auto [load, store] = pair(*node);
    return Conversions{load, store};
  }

  [[nodiscard]] OperationCosts operations(const toml::node &node) const {
    const toml::table *table = node.as_table();
    if (table == nullptr) fail(node, "expected a table of costs");
    check_keys(*table, {"add", "multiply", "divide", "sqrt", "access", "cast"});
    return {.add = pair(*table->get("add")),
            .multiply = pair(*table->get("multiply")),
            .divide = pair(*table->get("divide")),
            .sqrt = pair(*table->get("sqrt")),
            .access = pair(*table->get("access")),
            .cast = number(*table->get("cast"))};
  }

  [[nodiscard]] std::vector<MemoryLevel> memory(const toml::node &node) const {
    if (!node.is_array()) fail(node, "expected a list of [bytes, cycles a byte]");
    std::vector<MemoryLevel> levels;
    for (const toml::node &item : *node.as_array()) {
      const auto [bytes, cycles] = pair(item);
      if (bytes <= (levels.empty() ? 0 : levels.back().bytes)) fail(item, "the sizes in 'memory' must rise");
      levels.push_back({bytes, cycles});
    }
    return levels;
  }

  const std::string &origin_;
};

std::string to_toml(const FormatCosts &costs) { return fmt::format("[{:.3g}, {:.3g}]", costs.fp32, costs.fp64); }

std::string to_toml(const OperationCosts &costs) {
  return fmt::format("add = {}\nmultiply = {}\ndivide = {}\nsqrt = {}\naccess = {}\ncast = {:.3g}\n",
                     to_toml(costs.add), to_toml(costs.multiply), to_toml(costs.divide), to_toml(costs.sqrt),
                     to_toml(costs.access), costs.cast);
}

} // namespace

Conversions conversions(const Hardware &hardware, Format format, const OperationCosts &costs) {
  if (const std::optional<Conversions> &stated = format == Format::fp16 ? hardware.fp16 : hardware.bf16) return *stated;
  // Most are integer instructions, of which a core runs about twice as many as additions.
  const double each = costs.add.fp32 / 2;
  if (format == Format::bf16) return {2 * each, 10 * each};
  return hardware.native_fp16 ? Conversions{2 * each, 4 * each} : Conversions{13 * each, 20 * each};
}

std::vector<std::string> hardware_names() {
  std::vector<std::string> names;
  for (const auto &[name, text] : shipped()) names.push_back(name);
  return names;
}

Hardware load_hardware(const std::string &name_or_file) {
  if (const auto profiles = shipped(); profiles.contains(name_or_file))
    return parse_hardware(profiles.at(name_or_file), name_or_file);
  if (!std::filesystem::exists(name_or_file))
    throw Error(Status::usage, fmt::format("no hardware profile or file is named '{}'", name_or_file), {},
                fmt::format("give one of {}, or a file from 'mixtune calibrate'", fmt::join(hardware_names(), ", ")));
  return parse_hardware(read_file(name_or_file), name_or_file);
}

Hardware parse_hardware(std::string_view text, const std::string &origin) {
  try {
    return Reader(origin).hardware(toml::parse(shallow_toml(text, origin)));
  } catch (const toml::parse_error &error) {
    throw Error(Status::usage, std::string(error.description()),
                fmt::format("{}:{}", origin, error.source().begin.line));
  }
}

std::string to_toml(const Hardware &hardware) {
  std::vector<std::string> levels;
  levels.reserve(hardware.memory.size());
  for (const MemoryLevel &level : hardware.memory)
    levels.push_back(fmt::format("[{:.0f}, {:.3g}]", level.bytes, level.cycles_per_byte));
  std::ostringstream name;
  name << toml::value<std::string>(hardware.name);
  return fmt::format("# Costs are cycles for each number: [fp32, fp64].\n"
                     "format = {}\nname = {}\ngigahertz = {:.3g}\nmath = {}\niteration = {:.3g}\nadd_latency = {:.3g}\n"
                     "fused = {}\n# [bytes in the working set, cycles a byte on top of `access`]\n"
                     "memory = [{}]\n\n[scalar]\n{}\n[vector]\n{}",
                     hardware_format().version(), name.str(), hardware.gigahertz, to_toml(hardware.math),
                     hardware.iteration, hardware.add_latency, hardware.fused, fmt::join(levels, ", "),
                     to_toml(hardware.scalar), to_toml(hardware.vector));
}

} // namespace mixtune
