#include "tool/config/check_table.h"

#include "support/characters.h"
#include "tool/config/table.h"

#include <algorithm>

namespace mixtune {
namespace {

Quantity read_quantity(const Table &quantities, const std::string &name, const std::string &file) {
  if (std::ranges::none_of(name, is_letter)) throw quantities.error(name, "have a letter in it, to name a quantity");
  const toml::node &node = *quantities.node(name);
  if (node.is_number()) return {.name = name, .rel = *quantities.number(name, 0)};
  if (node.value_exact<std::string>() == "exact") return {.name = name};
  if (!node.is_table() || node.as_table()->empty())
    throw quantities.error(name, R"(be a relative tolerance, a table with 'rel' or 'abs', or "exact")");
  const Table tolerance(*node.as_table(), file, {"rel", "abs", "sigmas"});
  return {name, tolerance.number("rel", 0).value_or(0), tolerance.number("abs", 0).value_or(0),
          tolerance.number("sigmas", 0).value_or(0)};
}

std::vector<Quantity> read_quantities(const Table &check, const std::string &file) {
  if (check.node("quantities") == nullptr) return {};
  const toml::table *values = check.node("quantities")->as_table();
  if (values == nullptr || values->empty())
    throw check.error("quantities", "be a table of tolerances",
                      R"(as in quantities = { energy = 1e-6, steps = "exact" })");
  const Table table(*values, file);
  std::vector<Quantity> quantities;
  for (const auto &[name, node] : *values) quantities.push_back(read_quantity(table, std::string(name), file));
  return quantities;
}

char read_mark(const Table &table, std::string_view key, const std::vector<std::string> &marks) {
  const std::optional<int> index = table.one_of(key, marks);
  return index ? marks[*index][0] : '\0';
}

} // namespace

Check parse_check(const toml::table &values, const std::string &file) {
  const Table table(values, file,
                    {"source", "pattern", "ignore", "rel", "abs", "at_most", "command", "quantities", "norm", "decimal",
                     "thousands", "ensemble", "sigmas", "spread", "encoding", "records", "integers", "ignore_files"});
  const auto one_or_more = [&](const char *key) {
    return values[key].is_string() ? std::vector{*table.text(key)} : table.words(key);
  };
  Check check{.source = table.text("source").value_or(""),
              .pattern = table.text("pattern").value_or(""),
              .ignore = one_or_more("ignore"),
              .rel = table.number("rel", 0),
              .abs = table.number("abs", 0),
              .norm = static_cast<Norm>(table.one_of("norm", {"max", "l1", "l2", "linf"}).value_or(0)),
              .at_most = table.number("at_most", 0),
              .command = table.text("command").value_or(""),
              .quantities = read_quantities(table, file),
              .exact_integers = table.one_of("integers", {"exact"}).has_value(),
              .encoding = static_cast<Encoding>(
                  1 + table.one_of("encoding", {"text", "npy", "float32", "float64", "int32", "int64"}).value_or(-1)),
              .records = one_or_more("records"),
              .decimal = read_mark(table, "decimal", {".", ","}),
              .thousands = read_mark(table, "thousands", {",", ".", "'", " "}),
              .ensemble = table.flag("ensemble").value_or(false),
              .sigmas = table.number("sigmas", 0),
              .spread = table.number("spread", 0),
              .place = table.place(),
              .ignore_files = one_or_more("ignore_files")};
  for (const char *key : {"source", "pattern", "command"})
    if (table.text(key) == "") throw table.error(key, "not be empty");
  if (std::ranges::count(check.ignore, "") > 0) throw table.error("ignore", "not be empty, which fits every line");
  return check;
}

} // namespace mixtune
