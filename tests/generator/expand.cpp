#include "tests/generator/expand.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace mixtune::generator {
namespace {

std::string replace_all(std::string text, const std::string &from, const std::string &to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

bool takes_arguments(const std::vector<std::string> &spellings) {
  return std::ranges::any_of(spellings, [](const std::string &each) { return each.find('#') != std::string::npos; });
}

/// The arguments in the parentheses that open at `at`, which then moves past them.
std::vector<std::string> take_arguments(const std::string &text, std::size_t &at) {
  std::vector<std::string> arguments(1);
  const std::size_t open = at++;
  for (int depth = 0; at < text.size();) {
    const char letter = text[at++];
    if (letter == ')' && depth == 0) return arguments;
    depth += (letter == '(') - (letter == ')');
    if (letter == ',' && depth == 0)
      arguments.emplace_back();
    else if (letter != ' ' || !arguments.back().empty())
      arguments.back() += letter;
  }
  throw std::runtime_error("a phrase's parenthesis is not closed: " + text.substr(open, 60));
}

} // namespace

Phrases parse_phrases(const std::string &text) {
  Phrases phrases;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line.starts_with("//")) continue;
    const std::size_t colon = line.find(": ");
    if (colon == std::string::npos) throw std::runtime_error("expected 'name: spelling' in the phrase " + line);
    phrases[line.substr(0, colon)].push_back(line.substr(colon + 2));
  }
  return phrases;
}

std::string expand(const std::string &text, const Phrases &phrases, const std::string &prefix, std::mt19937 &random) {
  std::string source = text;
  for (std::size_t start = 0; (start = source.find('@', start)) != std::string::npos;) {
    std::size_t end = std::min(source.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", start + 1), source.size());
    const std::string name = source.substr(start + 1, end - start - 1);
    if (name != "pick" && !phrases.contains(name)) throw std::runtime_error("unknown phrase '@" + name + "'");
    std::string spelling = name == "pick" ? "" : phrases.at(name)[random() % phrases.at(name).size()];
    if (name == "pick" || takes_arguments(phrases.at(name))) {
      if (source[end] != '(') throw std::runtime_error("the phrase '@" + name + "' needs arguments");
      const std::vector<std::string> arguments = take_arguments(source, end);
      if (name == "pick")
        spelling = arguments[random() % arguments.size()];
      else
        for (std::size_t i = 0; i < arguments.size(); ++i)
          spelling = replace_all(spelling, "#" + std::to_string(i + 1), arguments[i]);
    }
    source.replace(start, end - start, spelling);
  }
  return replace_all(source, "$", prefix);
}

} // namespace mixtune::generator
