// JUnit XML, in the subset that Jenkins, GitLab and the GitHub actions all read.
#include "support/text.h"
#include "tool/commands/check/findings.h"

#include <fmt/format.h>

namespace mixtune {

namespace {

std::string lines(const std::vector<Remark> &remarks) {
  std::string text;
  for (const Remark &remark : remarks)
    text += xml_text(fmt::format("{}:{}: {}", remark.location.file, remark.location.line, remark.text)) + "\n";
  return text;
}

std::string test_case(const GuardCase &each, const GuardFindings &findings) {
  std::string failure;
  if (!each.comparison.passed)
    failure = fmt::format("      <failure message=\"{0}\">{0}\n{1}{2}{3}</failure>\n", xml_text(each.comparison.reason),
                          findings.culprits.empty() ? "" : "It passes with these widened:\n", lines(findings.culprits),
                          xml_text(findings.remedy));
  return fmt::format("    <testcase classname=\"mixtune.check\" name=\"{}\">\n{}      <system-out>{}</system-out>\n"
                     "    </testcase>\n",
                     xml_text(each.title()), failure, xml_text(each.figures()));
}

} // namespace

std::string to_junit(const GuardFindings &findings) {
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="0")", findings.cases.size(), findings.failures());
  std::string text = fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n"
                                 "  <testsuite name=\"mixtune check\" {0}>\n",
                                 counts);
  for (const GuardCase &each : findings.cases) text += test_case(each, findings);
  text += "    <system-out>" + lines(findings.new_fp64);
  for (const std::string &note : findings.notes) text += xml_text(note) + "\n";
  return text + "</system-out>\n  </testsuite>\n</testsuites>\n";
}

} // namespace mixtune
