#include "passes/rewrite/words.h"

#include <algorithm>
#include <cctype>

namespace mixtune {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_word_character);
}

std::size_t find_word(std::string_view text, std::string_view word, std::size_t from) {
  const auto continues = [&](std::size_t at) { return at < text.size() && is_word_character(text[at]); };
  while ((from = text.find(word, from)) != std::string_view::npos &&
         (continues(from - 1) || continues(from + word.size())))
    ++from;
  return from;
}

bool has_word(std::span<const std::string> texts, std::string_view word) {
  return std::ranges::any_of(texts,
                             [&](const std::string &text) { return find_word(text, word) != std::string::npos; });
}

std::string replace_words(std::string text, std::string_view word, std::string_view replacement) {
  for (std::size_t at = 0; (at = find_word(text, word, at)) != std::string::npos; at += replacement.size())
    text.replace(at, word.size(), replacement);
  return text;
}

std::string_view word_before(std::string_view text, std::size_t end) {
  std::size_t begin = end;
  while (begin > 0 && is_word_character(text[begin - 1])) --begin;
  return text.substr(begin, end - begin);
}

std::vector<std::string_view> split_runs(std::string_view text) {
  std::vector<std::string_view> runs;
  while (!text.empty()) {
    const auto differs = [&](char c) { return is_word_character(c) != is_word_character(text.front()); };
    runs.push_back(text.substr(0, std::ranges::find_if(text, differs) - text.begin()));
    text.remove_prefix(runs.back().size());
  }
  return runs;
}

} // namespace mixtune
