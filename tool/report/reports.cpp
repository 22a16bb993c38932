#include "tool/report/reports.h"

#include "support/error.h"
#include "support/text.h"
#include "tool/report/basis.h"
#include "tool/report/formats.h"
#include "tool/report/stored/output_folder.h"
#include "tool/report/stored/precision_file.h"
#include "tool/report/stored/stored_outcome.h"

#include <fmt/format.h>

namespace mixtune {

namespace {

/// The ranges are comments, so that the file stays one that earlier releases read.
std::string precision_text(const Outcome &outcome) {
  std::string text =
      to_precision_file(outcome.model, outcome.vector, outcome.remarks, outcome.merged, outcome.float_build) +
      (outcome.is_tuned() ? frames_table(outcome.shifts) : "");
  if (!outcome.holds_for.empty())
    text += "\n# holds_for: where the patch was seen to hold, with one number moved at a time.\n";
  for (const HeldRange &range : outcome.holds_for) text += fmt::format("#   {}\n", printable(describe(range)));
  return text;
}

void write_views(const Outcome &outcome, const std::filesystem::path &folder, OutputFolder &out) {
  out.write("report.json", json_report(outcome));
  out.write("report.md", markdown_report(outcome));
  out.write("report.csv", variables_csv(outcome));
  out.write("trials.csv", trials_csv(outcome));
  out.write("report.html", html_report(outcome, folder));
}

} // namespace

std::string write_reports(const Outcome &outcome, const std::filesystem::path &folder) {
  OutputFolder out(folder);
  out.write("tuned.patch", outcome.patch);
  out.write("precision.toml", precision_text(outcome));
  store_outcome(outcome, folder);
  write_views(outcome, folder, out);
  return out.notes();
}

std::string write_reports_again(const std::filesystem::path &folder) {
  const Outcome outcome = load_outcome(folder);
  OutputFolder out(folder);
  out.restore("tuned.patch", outcome.patch);
  out.restore("precision.toml", precision_text(outcome));
  write_views(outcome, folder, out);
  return out.notes() + fmt::format("Wrote report.html, report.json, report.md, report.csv and trials.csv in {}\n",
                                   printable(folder.string()));
}

std::string trial_precision_file(const std::filesystem::path &folder, int trial) {
  const Outcome outcome = load_outcome(folder);
  if (trial < 0 || trial >= std::ssize(outcome.trials))
    throw Error(Status::usage,
                fmt::format("there is no trial {}: the search ran {}, numbered from 0", trial,
                            counted(outcome.trials.size(), "trial")),
                folder.string());
  const TrialSummary &summary = outcome.trials[trial];
  const std::string failure = summary.passed ? "" : " It failed: " + printable(summary.failure);
  return fmt::format("# Trial {} of a search.{}\n{}", trial, failure,
                     to_precision_file(outcome.model, summary.vector, {}, outcome.merged, outcome.float_build) +
                         frames_table(outcome.shifts));
}

} // namespace mixtune
