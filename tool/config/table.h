// Typed access to the tables of the TOML files that users write, with errors that name the line.
#pragma once

#include "support/error.h"

#include <map>
#include <optional>
#include <toml++/toml.h>
#include <vector>

namespace mixtune {

/// Throws Error (usage) with the line. `hint` says what the file should look like.
toml::table parse_toml(std::string_view text, const std::string &file, const std::string &hint);

class Table {
public:
  /// For a table whose keys are the user's own names.
  Table(const toml::table &table, std::string file) : table_(table), file_(std::move(file)) {}

  /// Throws Error for a key that is not one of `keys`.
  Table(const toml::table &table, std::string file, const std::vector<std::string> &keys);

  [[nodiscard]] std::string place() const;
  [[nodiscard]] std::string place(std::string_view key) const;
  [[nodiscard]] Error error(std::string_view key, const std::string &must, const std::string &hint = {}) const;

  [[nodiscard]] const toml::node *node(std::string_view key) const { return table_.get(key); }
  [[nodiscard]] std::optional<std::string> text(std::string_view key) const;
  [[nodiscard]] std::optional<bool> flag(std::string_view key) const;
  [[nodiscard]] std::optional<double> number(std::string_view key, double least) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view key, std::int64_t least, std::int64_t most) const;

  /// The index of the string among `names`.
  [[nodiscard]] std::optional<int> one_of(std::string_view key, const std::vector<std::string> &names) const;

  /// A list of strings, in which whole numbers need no quotes.
  [[nodiscard]] std::vector<std::string> words(std::string_view key) const;
  [[nodiscard]] std::map<std::string, std::string> variables(std::string_view key) const;

  /// [key], or null.
  [[nodiscard]] const toml::table *table(std::string_view key) const;

  /// Each [[key]]. A single [key] counts as one.
  [[nodiscard]] std::vector<const toml::table *> tables(std::string_view key) const;

private:
  const toml::table &table_;
  std::string file_;
};

/// A string, or a whole number as text.
std::optional<std::string> as_word(const toml::node &node);

} // namespace mixtune
