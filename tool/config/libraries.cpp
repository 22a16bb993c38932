#include "tool/config/libraries.h"

#include "tool/config/table.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace mixtune {
namespace {

constexpr int library_format = 1;

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// Names go into users' source, so they must be identifiers.
bool is_name(const std::string &pattern) {
  std::string text = pattern;
  if (const std::size_t stem = text.find("{}"); stem != std::string::npos) text.replace(stem, 2, "_");
  return !text.empty() && std::ranges::all_of(text, is_name_character);
}

bool is_link_flag(const std::string &text) { return text.starts_with("-l") && text.size() > 2; }

std::vector<Spelling> read_pairs(const Table &table, std::string_view key,
                                 bool (*is_valid)(const std::string &) = is_name) {
  if (table.node(key) == nullptr) return {};
  const auto wrong = [&] {
    return table.error(key, fmt::format("be a list of pairs of {}", key == "link" ? "-l flags" : "names"),
                       fmt::format(R"(write {} = [["for float", "for double"]])", key));
  };
  if (!table.node(key)->is_array()) throw wrong();
  std::vector<Spelling> pairs;
  for (const toml::node &element : *table.node(key)->as_array()) {
    const toml::array *pair = element.as_array();
    if (pair == nullptr || pair->size() != 2 || !pair->is_homogeneous<std::string>()) throw wrong();
    pairs.push_back({(*pair)[0].value_or(std::string()), (*pair)[1].value_or(std::string())});
    if (!is_valid(pairs.back().fp32) || !is_valid(pairs.back().fp64)) throw wrong();
  }
  return pairs;
}

std::vector<ArgumentRole> read_roles(const Table &table) {
  const std::vector<std::string> names{"typed", "numbers", "bytes", "format"};
  std::vector<ArgumentRole> roles;
  for (const std::string &word : table.words("arguments")) {
    const auto role = std::ranges::find(names, word);
    if (role == names.end())
      throw table.error("arguments",
                        fmt::format(R"(hold "typed", "numbers", "bytes" or "format", and has "{}")", word));
    roles.push_back(static_cast<ArgumentRole>(role - names.begin()));
  }
  return roles;
}

void require_stems(const Table &table, const std::vector<std::string> &names, const std::vector<std::string> &stems) {
  for (const std::string &name : names)
    if ((name.find("{}") == std::string::npos) != stems.empty())
      throw table.error("names", "have {} exactly when there are 'stems' to put there");
  if (!std::ranges::all_of(
          stems, [](const std::string &stem) { return !stem.empty() && std::ranges::all_of(stem, is_name_character); }))
    throw table.error("stems", "be parts of names");
}

/// One table gives an entry for each position, since routines that are named alike seldom agree in that.
std::vector<RoleEntry> read_role_entries(const toml::table &values, const std::string &file) {
  const Table table(values, file, {"role", "names", "stems"});
  const std::optional<int> role =
      table.one_of("role", {"threshold", "accuracy", "factor", "machine_constant", "workspace", "own_workspace",
                            "marker", "attribute", "read", "written", "scalar"});
  if (!role) throw table.error("role", "say what the argument means");
  const std::vector<std::string> names = table.words("names");
  if (names.empty() || !std::ranges::all_of(names, is_name)) throw table.error("names", "be a list of names");
  const auto wrong = [&] {
    return table.error("stems", "give a list of stems for each position", R"(write stems.2 = ["solve", "fit"])");
  };
  if (table.node("stems") == nullptr || !table.node("stems")->is_table()) throw wrong();
  std::vector<RoleEntry> entries;
  for (const auto &[key, stems] : *table.table("stems")) {
    RoleEntry &entry = entries.emplace_back(
        RoleEntry{static_cast<NumberRole>(*role), names, Table(*table.table("stems"), file).words(key.str())});
    const auto [end, error] = std::from_chars(key.data(), key.data() + key.length(), entry.position);
    if (error != std::errc() || *end != '\0' || entry.position < 0 || entry.stems.empty()) throw wrong();
    require_stems(table, names, entry.stems);
  }
  return entries;
}

RoutineFamily read_family(const toml::table &values, const std::string &file) {
  const Table table(values, file, {"names", "stems", "arguments", "untyped", "aligned", "order", "scope"});
  RoutineFamily family{.names = read_pairs(table, "names"),
                       .stems = table.words("stems"),
                       .arguments = read_roles(table),
                       .untyped = table.flag("untyped").value_or(false),
                       .aligned = table.flag("aligned").value_or(false),
                       .order = table.number("order", 0).value_or(0),
                       .scope =
                           static_cast<RoutineScope>(table.one_of("scope", {"call", "library", "fixed"}).value_or(0))};
  if (family.names.empty()) throw table.error("names", "name a routine for float, and its twin for double");
  for (const Spelling &name : family.names) require_stems(table, {name.fp32, name.fp64}, family.stems);
  return family;
}

MathFamily read_math(const toml::table &values, const std::string &file) {
  const Table table(values, file, {"names", "stems", "work"});
  const std::optional<int> work =
      table.one_of("work", {"cheap", "sqrt", "multiply", "costly", "through_pointers", "last_digit"});
  MathFamily family{read_pairs(table, "names"), table.words("stems"),
                    work ? static_cast<MathWork>(*work) : MathWork::costly};
  if (family.names.empty()) throw table.error("names", "name a function for float, and its twin for double");
  for (const Spelling &name : family.names) require_stems(table, {name.fp32, name.fp64}, family.stems);
  return family;
}

Messaging read_messaging(const toml::table &values, const std::string &file) {
  const Table table(values, file,
                    {"prefix", "collectives", "point_to_point", "datatype", "numbers", "bytes", "no_buffer",
                     "operation", "reductions", "own_reduction"});
  const auto name = [&](const char *key) {
    const std::string text = table.text(key).value_or("");
    if (!is_name(text)) throw table.error(key, "be a name");
    return text;
  };
  const std::vector<Spelling> numbers = read_pairs(table, "numbers");
  if (numbers.empty()) throw table.error("numbers", "start with the datatypes of float and of double");
  return {name("prefix"),
          table.words("collectives"),
          table.words("point_to_point"),
          name("datatype"),
          numbers,
          table.words("bytes"),
          table.words("no_buffer"),
          name("operation"),
          table.words("reductions"),
          name("own_reduction")};
}

} // namespace

Library parse_library(std::string_view text, const std::string &file) {
  const toml::table values = parse_toml(text, file, "docs/libraries.md shows how to describe a library");
  if (const Table unchecked(values, file); unchecked.integer("format", 1, INT_MAX) != library_format)
    throw unchecked.error("format", fmt::format("be {}, which is the format that this mixtune reads", library_format));
  const Table table(values, file,
                    {"format", "name", "headers", "link", "types", "handles", "constants", "routines", "math",
                     "messages", "roles", "markers"});
  Library library{.name = table.text("name").value_or(""),
                  .headers = table.words("headers"),
                  .link = read_pairs(table, "link", is_link_flag),
                  .types = read_pairs(table, "types"),
                  .handles = read_pairs(table, "handles"),
                  .constants = read_pairs(table, "constants"),
                  .markers = table.words("markers")};
  if (library.name.empty()) throw table.error("name", "give the library's name");
  for (const toml::table *family : table.tables("routines")) library.routines.push_back(read_family(*family, file));
  for (const toml::table *family : table.tables("math")) library.math.push_back(read_math(*family, file));
  if (const toml::table *messages = table.table("messages")) library.messages = read_messaging(*messages, file);
  if (library.routines.empty() && library.math.empty() && !library.messages)
    throw table.error("routines", "list at least one routine, under [[routines]]");
  for (const toml::table *roles : table.tables("roles"))
    std::ranges::move(read_role_entries(*roles, file), std::back_inserter(library.roles));
  return library;
}

const std::vector<Library> &shipped_libraries() {
  static const std::vector<Library> libraries{
#include "shipped_libraries.inc"
  };
  return libraries;
}

} // namespace mixtune
