// Turns the text of an idiom into source, by choosing a spelling for each `@phrase(arguments)` in it.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

namespace mixtune::generator {

/// The spellings of each phrase. `#1`, `#2` and `#3` in a spelling stand for its arguments.
using Phrases = std::map<std::string, std::vector<std::string>>;

/// Reads lines of the form `name: spelling`, and skips empty lines and comments.
Phrases parse_phrases(const std::string &text);

/// Replaces each phrase by one of its spellings, `@pick(a, b)` by one of its arguments, and `$` by `prefix`.
/// Throws std::runtime_error for a phrase that is unknown or not closed.
std::string expand(const std::string &text, const Phrases &phrases, const std::string &prefix, std::mt19937 &random);

} // namespace mixtune::generator
