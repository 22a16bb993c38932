#include "tool/results/judge/judge.h"

#include "support/error.h"
#include "support/words.h"
#include "tool/results/ensemble/ensemble.h"
#include "tool/results/judge/tally.h"
#include "tool/results/select/labels.h"
#include "tool/results/select/lockstep.h"

#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {

namespace {

std::string quoted_path(const std::filesystem::path &path) {
  std::string text = std::filesystem::absolute(path).string();
  RE2::GlobalReplace(&text, "'", R"('\\'')");
  return "'" + text + "'";
}

/// One pass, so that a path which holds a placeholder stays as it is.
std::string fill_in(std::string_view command, const std::string &reference, const std::string &candidate) {
  std::string filled;
  while (!command.empty()) {
    const bool is_reference = command.starts_with("{reference}");
    if (is_reference || command.starts_with("{candidate}")) {
      filled += is_reference ? reference : candidate;
      command.remove_prefix(command.find('}') + 1);
    } else {
      filled += command[0];
      command.remove_prefix(1);
    }
  }
  return filled;
}

std::string_view last_line(std::string_view text) {
  text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
  return text.substr(text.rfind('\n') + 1);
}

void refuse_misspelt_source(const CheckSource &source, const RunFiles &original) {
  const ResultFile file = source.files(original)[0];
  if (std::filesystem::exists(file.path) || file.name == "recorded" || original.written.empty()) return;
  throw Error(Status::original_failed,
              fmt::format("the program does not write '{}'; did you mean '{}'?", file.name,
                          nearest_name(file.name, original.written)),
              source.check.place);
}

} // namespace

void reject(Comparison &comparison, std::string reason) {
  comparison.passed = false;
  comparison.error = HUGE_VAL;
  comparison.reason = std::move(reason);
}

Judge::Judge(const Check &check, std::span<const RunFiles> runs, std::span<const FalsifiedRun> falsified_runs,
             CommandRunner runner)
    : source_(check, runs[0]), original_(runs[0]), runner_(std::move(runner)) {
  refuse_misspelt_source(source_, original_);
  if (check.ensemble) return;
  if (check.command.empty() && !is_bound_alone()) survey_ = survey(source_, runs, falsified_runs);
  if (!check.command.empty() || check.at_most) require_pass(runs.back());
}

void Judge::require_pass(const RunFiles &original) const {
  if (const Comparison own = compare(original); !own.passed)
    throw Error(Status::original_failed, "the original program fails this check: " + own.reason, source_.check.place);
}

bool Judge::is_bound_alone() const {
  const Check &check = source_.check;
  return check.at_most && !check.pattern.empty() && !check.rel && !check.abs && check.quantities.empty();
}

Comparison Judge::compare(const RunFiles &run) const {
  if (source_.check.ensemble) return {.threshold = threshold_of(source_.check)};
  if (only_ && only_->empty()) return {};
  try {
    if (!source_.check.command.empty()) return by_command(run);
    return is_bound_alone() ? by_bound(run) : by_difference(run);
  } catch (const Error &unreadable) {
    if (unreadable.status() != Status::original_failed) throw;
    Comparison comparison = Tally(source_.check).result();
    reject(comparison, fmt::format("{}: {}", unreadable.place(), unreadable.what()));
    return comparison;
  }
}

Comparison Judge::by_command(const RunFiles &run) const {
  const std::vector<ResultFile> originals = source_.files(original_);
  const std::vector<ResultFile> files = source_.paired_files(run);
  Comparison worst;
  for (std::size_t i = 0; i < files.size() && worst.passed; ++i) {
    Comparison each = by_command(originals[i], files[i]);
    if (files.size() > 1 && !each.passed) each.reason = originals[i].name + ": " + each.reason;
    if (i == 0 || excess(each) > excess(worst)) worst = std::move(each);
  }
  return worst;
}

Comparison Judge::by_command(const ResultFile &original, const ResultFile &file) const {
  Comparison comparison;
  if (!std::filesystem::exists(file.path)) {
    reject(comparison, file.name + ": the program did not write this file");
    return comparison;
  }
  const std::string &command = source_.check.command;
  const CommandResult result = runner_(fill_in(command, quoted_path(original.path), quoted_path(file.path)));
  const std::string_view said = last_line(result.output);
  if (result.status != 0)
    reject(comparison,
           fmt::format("'{}' exits with {}{}{:.200}", command, result.status, said.empty() ? "" : ": ", said));
  // The status decides, so a size that contradicts it is left out.
  static const RE2 size(R"(\berror\s*=\s*([^\s,]+),?\s+threshold\s*=\s*(\S+)$)", RE2::Latin1);
  double error = 0;
  double threshold = 0;
  if (RE2::PartialMatch(std::string(said), size, &error, &threshold) && error >= 0 && threshold > 0 &&
      std::isfinite(threshold) && (error <= threshold) == comparison.passed) {
    comparison.error = error;
    comparison.threshold = threshold;
  }
  return comparison;
}

Comparison Judge::by_bound(const RunFiles &run) const {
  const std::unique_ptr<Stream> stream = source_.open(run);
  Tally tally(source_.check);
  std::uint64_t index = 0;
  while (const Token *token = stream->next()) {
    if (!token->is_number())
      throw Error(Status::original_failed, fmt::format("the pattern matches '{:.60}', which is no number", token->text),
                  stream->place());
    tally.add(*token, token->value, -1, index++, *stream);
  }
  if (index == 0) throw Error(Status::original_failed, "the pattern matches no number", source_.check.source);
  return tally.result();
}

// Labels are read from the first run, since a table's headings go by where its columns stand.
Comparison Judge::by_difference(const RunFiles &run) const {
  std::vector runs{original_, run};
  if (expected_) runs.push_back(*expected_);
  const bool has_quantities = !source_.check.quantities.empty();
  Labels labels(source_.check.quantities);
  Tally tally(source_.check);
  const std::optional<Mismatch> mismatch = read_in_step(source_, runs, [&](const NumberInRuns &number) {
    if (only_ ? !only_->contains(number.index) : survey_.skipped.contains(number.index)) return;
    Token expected = number[0];
    if (expected_) expected.value = number[2].value;
    tally.add(expected, number[1].value, has_quantities ? labels.quantity(expected) : -1, number.index, number.stream);
  });
  Comparison comparison = tally.result();
  if (mismatch) reject(comparison, fmt::format("{}: the result {}", mismatch->place, mismatch->cause));
  return comparison;
}

} // namespace mixtune
