// The forms for people: text and Markdown.
#include "tool/commands/check/findings.h"

#include "support/text.h"
#include "tool/results/select/unchecked.h"

#include <cmath>
#include <fmt/format.h>

namespace mixtune {

namespace {

std::string verdict(const GuardFindings &findings) {
  const std::string all = counted(findings.cases.size(), "comparison");
  if (findings.failures() > 0) return fmt::format("FAILED: {} of {}", findings.failures(), all);
  return fmt::format("passed{}: {}", findings.unchecked.empty() ? "" : ", but " + not_checked(findings.unchecked), all);
}

std::string located(const Remark &remark, std::string_view severity = {}) {
  return fmt::format("{}:{}: {}{}", remark.location.file, remark.location.line, severity, remark.text);
}

} // namespace

std::string GuardCase::title() const {
  const std::string_view against = kind == Kind::growth          ? ", growth"
                                   : kind == Kind::stored_output ? ", stored output"
                                                                 : "";
  return fmt::format("check {}, input {} ({}){}", comparison.check, input, arguments, against);
}

std::string GuardCase::figures() const {
  if (comparison.compared == 0 && (comparison.threshold == 0 || !std::isfinite(comparison.error)))
    return comparison.passed ? "its command passes" : "no error measured";
  return fmt::format("error {}, threshold {:.3g}", error_text(comparison.error), comparison.threshold);
}

std::string to_text(const GuardFindings &findings) {
  std::string text;
  const auto add = [&](const std::string &line) { text += printable(line) + "\n"; };
  for (const GuardCase &each : findings.cases) {
    add(fmt::format("{:<7}{}: {}", each.comparison.passed ? "ok" : "FAILED", each.title(), each.figures()));
    if (!each.comparison.passed) add("       " + each.comparison.reason);
  }
  for (const Remark &remark : findings.new_fp64) add(located(remark, "warning: "));
  for (const std::string &note : findings.notes) add("note: " + note);
  if (!findings.culprits.empty()) add("It passes with these widened:");
  for (const Remark &remark : findings.culprits) add("  " + located(remark));
  add(fmt::format("{} of {}", verdict(findings), findings.subject));
  if (!findings.remedy.empty()) add("Next: " + findings.remedy);
  return text;
}

std::string to_markdown(const GuardFindings &findings) {
  std::string text =
      fmt::format("## mixtune check {}\n\nCompared: {}.\n\n| Comparison | Figures | Result |\n|---|---|---|\n",
                  markdown_text(verdict(findings)), markdown_text(findings.subject));
  for (const GuardCase &each : findings.cases)
    text += fmt::format("| {} | {} | {} |\n", markdown_text(each.title()), each.figures(),
                        each.comparison.passed ? "passed" : "**failed**: " + markdown_text(each.comparison.reason));
  const auto list = [&](std::string_view heading, const std::vector<Remark> &remarks) {
    if (!remarks.empty()) text += fmt::format("\n### {}\n\n", heading);
    for (const Remark &remark : remarks) text += "- " + markdown_text(located(remark)) + "\n";
  };
  list("It passes with these widened", findings.culprits);
  if (!findings.remedy.empty()) text += "\nNext: " + markdown_text(findings.remedy) + "\n";
  list("New fp64 arithmetic", findings.new_fp64);
  for (const std::string &note : findings.notes) text += "\nNote: " + markdown_text(note) + "\n";
  return text;
}

} // namespace mixtune
