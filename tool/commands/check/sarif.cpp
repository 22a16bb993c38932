// SARIF 2.1.0, with every property that GitHub's code scanning requires.
#include "support/files.h"
#include "support/paths.h"
#include "tool/commands/check/findings.h"
#include "tool/commands/check/source_line.h"
#include "tool/results/judge/json_forms.h"

#include <array>
#include <fmt/format.h>

namespace mixtune {

namespace {

namespace fs = std::filesystem;
using nlohmann::json;

struct Rule {
  std::string_view id;
  std::string_view level;
  std::string_view summary;
  std::string_view description;
  std::string_view help;
};

// The first three are in the order of GuardCase::Kind.
constexpr std::array rules{
    Rule{"over-threshold", "error", "A result is no longer within its threshold",
         "The program with its narrow formats differs from the same program with wide formats by more than this check "
         "allows.",
         "Widen the variables that the alerts of the rule widen-again name, or run 'mixtune tune' again."},
    Rule{
        "error-grew", "error", "An error has grown since it was recorded",
        "The error that the narrow formats cause is larger than the recorded one by more than the factor of "
        "--max-growth.",
        "Widen the variables that the alerts of the rule widen-again name. If the larger error is acceptable, record it "
        "with 'mixtune check --update' and commit the record."},
    Rule{"output-changed", "error", "A result differs from the stored output",
         "The program's results differ from the output that was stored with the record by more than this check allows.",
         "If the results changed on purpose, add --update to the command to store them, and commit the record."},
    Rule{
        "widen-again", "error", "A variable is too narrow for today's program",
        "A check fails with the formats that the program has now, and passes when this variable is widened together "
        "with the others that this rule names.",
        "Give the variable the wider format in the precision vector and run 'mixtune apply --in-place' with it. Without "
        "a vector, run 'mixtune tune --widen'."},
    Rule{"new-fp64", "warning", "A tuned loop has new fp64 arithmetic",
         "This statement computes in double inside a loop that was narrowed, which can cost the loop its speedup.",
         "Write float literals and math calls, such as 0.5f and sqrtf. If double is intended, record it with 'mixtune "
         "check --update'."}};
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

/// GitHub finds a file by its path from the repository's top.
fs::path from_repository_top(const std::string &file) {
  const fs::path top = repository_top(fs::current_path());
  return top.empty() ? fs::path(file) : (fs::current_path() / file).lexically_normal().lexically_relative(top);
}

/// GitHub requires a region, so a finding about a whole file stands on its first line.
json result(std::size_t rule, const Location &location, const std::string &text) {
  const int number = std::max(location.line, 1);
  std::error_code missing;
  const SourceLine line =
      examine_line(fs::is_regular_file(location.file, missing) ? read_file(location.file) : "", number);
  const json region = {{"startLine", number}, {"startColumn", 1}, {"endLine", number}, {"endColumn", line.length + 1}};
  const json place = {{"artifactLocation", {{"uri", to_uri(from_repository_top(location.file).native())}}},
                      {"region", region}};
  return {{"ruleId", rules.at(rule).id},
          {"ruleIndex", rule},
          {"level", rules.at(rule).level},
          {"message", {{"text", to_message(text)}}},
          {"partialFingerprints", {{"primaryLocationLineHash", line.fingerprint}}},
          {"locations", json::array({{{"physicalLocation", place}}})}};
}

} // namespace

std::string to_sarif(const GuardFindings &findings) {
  json driver = {{"name", "mixtune"}, {"version", MIXTUNE_VERSION}};
  for (const Rule &rule : rules)
    driver["rules"].push_back({{"id", rule.id},
                               {"shortDescription", {{"text", rule.summary}}},
                               {"fullDescription", {{"text", rule.description}}},
                               {"help", {{"text", rule.help}}},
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
      {"runs",
       json::array({{{"tool", {{"driver", driver}}}, {"columnKind", "utf16CodeUnits"}, {"results", results}}})}};
  return dump_json(log, 2) + "\n";
}

} // namespace mixtune
