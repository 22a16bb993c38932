// Finds and replaces identifiers in source text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mixtune {

constexpr std::size_t npos = std::string_view::npos;

bool is_word_character(char c);

bool is_identifier(std::string_view text);

/// The first offset from `from` on at which `word` stands by itself, or npos.
std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0);

bool has_word(std::span<const std::string> texts, std::string_view word);

std::string replace_words(std::string text, std::string_view word, std::string_view replacement);

/// The word that ends at `end`, which is empty if there is none.
std::string_view word_before(std::string_view text, std::size_t end);

/// Alternating runs of word characters and of others.
std::vector<std::string_view> split_runs(std::string_view text);

} // namespace mixtune
