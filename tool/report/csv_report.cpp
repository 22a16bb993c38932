// report.csv and trials.csv, as RFC 4180 has them. Their columns are named as the fields of report.json.
#include "support/text.h"
#include "tool/report/formats.h"
#include "tool/report/rows.h"

#include <cmath>
#include <fmt/format.h>
#include <map>

namespace mixtune {

namespace {

std::string cell(const std::optional<double> &value) {
  return value && std::isfinite(*value) ? fmt::format("{:.6g}", *value) : "";
}

} // namespace

std::string variables_csv(const Outcome &outcome) {
  std::string text =
      "id,name,file,line,kind,group,original,format,time_share,smallest,largest,pinned,evidence,risk\r\n";
  std::map<std::string, std::string> risks;
  for (const Risk &risk : outcome.risks)
    for (const std::string &id : risk.variables) risks.emplace(id, csv_cell(describe(risk)));
  for (const VariableRow &row : variable_rows(outcome)) {
    const Variable &variable = *row.variable;
    const UnitFindings &findings = row.findings;
    text += fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{},{},{},{}\r\n", csv_cell(variable.id), csv_cell(variable.name),
        csv_cell(row.file), variable.place.line, to_string(variable.kind), findings.group, to_string(row.original),
        to_string(row.format), cell(findings.time_share), cell(findings.smallest), cell(findings.largest),
        row.pin != nullptr ? csv_cell(row.pin->reason) : "", csv_cell(findings.evidence), risks[variable.id]);
  }
  return text;
}

std::string trials_csv(const Outcome &outcome) {
  const std::vector<bool> front = find_front(outcome.trials);
  std::string text = "trial,phase,seconds,changed,passed,error_ratio,speedup,predicted_speedup,front,failure\r\n";
  for (std::size_t t = 0; t < outcome.trials.size(); ++t) {
    const TrialSummary &trial = outcome.trials[t];
    text += fmt::format("{},{},{},{},{},{},{},{},{},{}\r\n", t, csv_cell(trial.phase), cell(trial.at_seconds),
                        count_changes(outcome.model, trial.vector), trial.passed, cell(trial.excess),
                        cell(trial.speedup), cell(trial.predicted), front[t], csv_cell(trial.failure));
  }
  return text;
}

} // namespace mixtune
