#include "tool/config/table.h"

#include "support/nesting.h"
#include "support/words.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>

namespace mixtune {

toml::table parse_toml(std::string_view text, const std::string &file, const std::string &hint) {
  try {
    return toml::parse(shallow_toml(text, file), file);
  } catch (const toml::parse_error &error) {
    const auto mentions = [&](std::string_view word) { return error.description().find(word) != std::string::npos; };
    std::string advice = hint;
    if (mentions("escape")) advice = "put text with backslashes, such as a regular expression, in single quotes";
    if (mentions("utf-8") || text.find('\0') != std::string::npos) advice = "save the file as UTF-8";
    throw Error(Status::usage, std::string(error.description()), fmt::format("{}:{}", file, error.source().begin.line),
                advice);
  }
}

Table::Table(const toml::table &table, std::string file, const std::vector<std::string> &keys)
    : Table(table, std::move(file)) {
  for (const auto &[key, value] : table)
    if (std::ranges::find(keys, key.str()) == keys.end())
      throw Error(Status::usage,
                  fmt::format("unknown key '{}'; did you mean '{}'?", key.str(), nearest_name(key.str(), keys)),
                  fmt::format("{}:{}", file_, key.source().begin.line), "the keys here are: " + quote_words(keys));
}

std::string Table::place() const { return fmt::format("{}:{}", file_, table_.source().begin.line); }

std::string Table::place(std::string_view key) const {
  return node(key) == nullptr ? place() : fmt::format("{}:{}", file_, node(key)->source().begin.line);
}

Error Table::error(std::string_view key, const std::string &must, const std::string &hint) const {
  return {Status::usage, fmt::format("'{}' must {}", key, must), place(key), hint};
}

std::optional<std::string> Table::text(std::string_view key) const {
  if (node(key) == nullptr) return std::nullopt;
  if (!node(key)->is_string()) throw error(key, "be a string in quotes");
  return node(key)->value<std::string>();
}

std::optional<bool> Table::flag(std::string_view key) const {
  if (node(key) == nullptr) return std::nullopt;
  if (!node(key)->is_boolean()) throw error(key, "be true or false, without quotes");
  return node(key)->value<bool>();
}

std::optional<double> Table::number(std::string_view key, double least) const {
  if (node(key) == nullptr) return std::nullopt;
  const std::optional<double> value = node(key)->value<double>();
  if (!value) throw error(key, "be a number, without quotes");
  if (!std::isfinite(*value) || *value < least) throw error(key, fmt::format("be finite and at least {}", least));
  return value;
}

std::optional<std::int64_t> Table::integer(std::string_view key, std::int64_t least, std::int64_t most) const {
  if (node(key) == nullptr) return std::nullopt;
  const std::optional<std::int64_t> value = node(key)->value_exact<std::int64_t>();
  if (!value || *value < least || *value > most)
    throw error(key, fmt::format("be a whole number from {} to {}", least, most));
  return value;
}

std::optional<int> Table::one_of(std::string_view key, const std::vector<std::string> &names) const {
  const std::optional<std::string> name = text(key);
  if (!name) return std::nullopt;
  if (const auto found = std::ranges::find(names, *name); found != names.end()) return found - names.begin();
  std::string list;
  for (const std::string &each : names) list += fmt::format("{}\"{}\"", list.empty() ? "" : ", ", each);
  throw error(key, fmt::format(R"(be one of {}, and is "{}")", list, *name));
}

std::vector<std::string> Table::words(std::string_view key) const {
  if (node(key) == nullptr) return {};
  const auto wrong = [&] {
    return error(key, "be a list of strings", fmt::format(R"(write {} = ["...", "..."], one word in each)", key));
  };
  if (!node(key)->is_array()) throw wrong();
  std::vector<std::string> words;
  for (const toml::node &element : *node(key)->as_array()) {
    const std::optional<std::string> word = as_word(element);
    if (!word) throw wrong();
    words.push_back(*word);
  }
  return words;
}

std::map<std::string, std::string> Table::variables(std::string_view key) const {
  if (node(key) == nullptr) return {};
  const auto wrong = [&] {
    return error(key, "be a table of strings", fmt::format(R"(write {} = {{ NAME = "value" }})", key));
  };
  if (!node(key)->is_table()) throw wrong();
  std::map<std::string, std::string> variables;
  for (const auto &[name, value] : *node(key)->as_table()) {
    const std::optional<std::string> word = as_word(value);
    if (!word) throw wrong();
    variables.emplace(name.str(), *word);
  }
  return variables;
}

const toml::table *Table::table(std::string_view key) const {
  if (node(key) == nullptr) return nullptr;
  if (!node(key)->is_table()) throw error(key, fmt::format("be one table, headed [{}]", key));
  return node(key)->as_table();
}

std::vector<const toml::table *> Table::tables(std::string_view key) const {
  if (node(key) == nullptr) return {};
  if (node(key)->is_table()) return {node(key)->as_table()};
  if (!node(key)->is_array_of_tables()) throw error(key, fmt::format("be tables, each headed [[{}]]", key));
  std::vector<const toml::table *> tables;
  for (const toml::node &element : *node(key)->as_array()) tables.push_back(element.as_table());
  return tables;
}

std::optional<std::string> as_word(const toml::node &node) {
  if (node.is_integer()) return std::to_string(node.as_integer()->get());
  return node.value_exact<std::string>();
}

} // namespace mixtune
