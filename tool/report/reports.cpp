#include "tool/report/reports.h"

#include "support/error.h"
#include "support/text.h"
#include "tool/report/formats.h"
#include "tool/report/stored/output_folder.h"
#include "tool/report/stored/precision_file.h"
#include "tool/report/stored/stored_outcome.h"

#include <fmt/format.h>

namespace mixtune {

namespace {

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
  out.write("precision.toml",
            to_precision_file(outcome.model, outcome.vector, outcome.remarks, outcome.merged, outcome.float_build));
  store_outcome(outcome, folder);
  write_views(outcome, folder, out);
  return out.notes();
}

std::string write_reports_again(const std::filesystem::path &folder) {
  const Outcome outcome = load_outcome(folder);
  OutputFolder out(folder);
  out.restore("tuned.patch", outcome.patch);
  out.restore("precision.toml",
              to_precision_file(outcome.model, outcome.vector, outcome.remarks, outcome.merged, outcome.float_build));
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
                     to_precision_file(outcome.model, summary.vector, {}, outcome.merged, outcome.float_build));
}

} // namespace mixtune
