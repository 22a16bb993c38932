// SARIF 2.1.0, for code scanning.
#include "tool/compare/json_forms.h"
#include "tool/guard/findings.h"

#include <array>
#include <fmt/core.h>

namespace mixtune {

namespace {

using nlohmann::json;

struct Rule {
  std::string_view id;
  std::string_view level;
  std::string_view description;
};

// The first three are in the order of GuardCase::Kind.
constexpr std::array rules{Rule{"over-threshold", "error", "A result is no longer within its threshold"},
                           Rule{"error-grew", "error", "An error has grown since it was recorded"},
                           Rule{"output-changed", "error", "A result differs from the stored output"},
                           Rule{"widen-again", "error", "A variable is too narrow for today's program"},
                           Rule{"new-fp64", "warning", "A tuned loop has new fp64 arithmetic"}};
constexpr std::size_t widen_again = 3;
constexpr std::size_t new_fp64 = 4;

std::string to_uri(std::string_view path) {
  std::string uri;
  for (const unsigned char c : path) {
    const bool plain =
        std::isalnum(c) != 0 || std::string_view("/-._~").find(static_cast<char>(c)) != std::string_view::npos;
    uri += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

/// In a message, square brackets would make a link and braces a placeholder.
std::string to_message(std::string_view text) {
  std::string message;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') message += '\\';
    if (c == '{' || c == '}') message += c;
    message += c;
  }
  return message;
}

json result(std::size_t rule, const Location &location, const std::string &text) {
  json place = {{"artifactLocation", {{"uri", to_uri(location.file)}}}};
  if (location.line > 0) place["region"] = {{"startLine", location.line}};
  return {{"ruleId", rules.at(rule).id},
          {"ruleIndex", rule},
          {"level", rules.at(rule).level},
          {"message", {{"text", to_message(text)}}},
          {"locations", json::array({{{"physicalLocation", place}}})}};
}

} // namespace

std::string to_sarif(const GuardFindings &findings) {
  json driver = {{"name", "mixtune"}, {"version", MIXTUNE_VERSION}};
  for (const Rule &rule : rules)
    driver["rules"].push_back({{"id", rule.id},
                               {"shortDescription", {{"text", rule.description}}},
                               {"defaultConfiguration", {{"level", rule.level}}}});
  json results = json::array();
  for (const GuardCase &each : findings.cases)
    if (!each.comparison.passed)
      results.push_back(
          result(static_cast<std::size_t>(each.kind), each.check, each.title() + ": " + each.comparison.reason));
  for (const Remark &remark : findings.culprits)
    results.push_back(result(widen_again, remark.location, "Widen " + remark.text));
  for (const Remark &remark : findings.new_fp64) results.push_back(result(new_fp64, remark.location, remark.text));
  const json log = {
      {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
      {"version", "2.1.0"},
      {"runs", json::array({{{"tool", {{"driver", driver}}}, {"results", results}}})}};
  return dump_json(log, 2) + "\n";
}

} // namespace mixtune
