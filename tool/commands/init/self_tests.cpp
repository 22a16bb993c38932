#include "tool/commands/init/self_tests.h"

#include "support/error.h"
#include "support/files.h"
#include "tool/commands/init/comparisons.h"
#include "tool/run/preloads.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace mixtune {
namespace {

constexpr std::size_t most_reversals = 8;
constexpr int most_recording_builds = 3;

/// A test of the input comes before the work, and one of the result after it.
constexpr double least_lateness = 0.25;

/// The text between numbers, piece by piece.
std::vector<std::string> phrases_in(const std::string &output) {
  static const RE2 phrase(R"(([A-Za-z][^\d\x00-\x1f\x7f-\xff{}]*[A-Za-z]))", RE2::Latin1);
  std::vector<std::string> phrases;
  re2::StringPiece rest(output);
  for (std::string found; RE2::FindAndConsume(&rest, phrase, &found);) phrases.push_back(found);
  return phrases;
}

/// The first phrase of `output` that `other` lacks, and that `keeps` accepts.
template <class Keeps>
std::string first_phrase_of_its_own(const std::string &output, const std::string &other, Keeps keeps) {
  for (const std::string &phrase : phrases_in(output))
    if (keeps(phrase) && other.find(phrase) == std::string::npos) return phrase;
  return {};
}

std::string on_one_line(std::string code) {
  static const RE2 blanks(R"((?:\s|//[^\n]*|/\*(?s:.*?)\*/)+)", RE2::Latin1);
  code = ' ' + code + ' ';
  RE2::GlobalReplace(&code, blanks, " ");
  return code.substr(1, code.size() - 2);
}

struct Recording {
  bool ended_as_usual = false;
  std::string output;
  std::map<int, ComparedValues> values;
};

class SelfTestFinder {
public:
  SelfTestFinder(const Config &config, Runner &runner, const Limits &limits, int exit_status)
      : project_(config, {}, Patches::only_built), runner_(runner), limits_(limits), exit_status_(exit_status),
        comparisons_(find_comparisons(project_)) {}

  std::vector<SelfTest> find() {
    if (!build()) return {};
    usual_ = run(-1);
    again_ = run(-1, "scripted-fast");
    if (!usual_.ended_as_usual) return {};
    std::vector<int> suspects;
    for (const auto &[id, values] : usual_.values)
      if (tested_side(id) >= 0 && values.lateness >= least_lateness && !follows_clock(id)) suspects.push_back(id);
    std::ranges::stable_sort(suspects, {}, [&](int id) { return usual_.values[id].count; });
    suspects.resize(std::min(suspects.size(), most_reversals));
    std::ranges::sort(suspects);
    std::vector<SelfTest> tests;
    for (const int id : suspects)
      if (std::optional<SelfTest> test = examine(id)) tests.push_back(std::move(*test));
    return tests;
  }

private:
  [[nodiscard]] std::string place_of(const WrittenComparison &comparison) const {
    return describe(project_.model(), comparison.place);
  }

  /// Those that the compiler objects to, as in a constant expression, are left as they are.
  bool build() {
    project_.builder().original();
    for (int attempt = 0; attempt < most_recording_builds && !comparisons_.empty(); ++attempt) {
      const Built built = project_.builder().build(0, recording_edits(project_, comparisons_));
      program_ = built.program;
      const auto is_blamed = [&](const WrittenComparison &each) {
        return built.log.find(std::filesystem::path(place_of(each)).filename().native() + ':') != std::string::npos;
      };
      if (built.succeeded() || std::erase_if(comparisons_, is_blamed) == 0) break;
    }
    return !program_.empty();
  }

  Recording run(int reversed, const std::string &clock = "scripted") {
    const std::filesystem::path notes = project_.new_folder("compared") / "values";
    const Variables environment{{"MIXTUNE_COMPARED", notes}, {"MIXTUNE_REVERSED", std::to_string(reversed)}};
    const Run run = runner_.run(program_, limits_, with_false_clock(runner_, program_, clock, environment));
    const bool as_usual = run.exit.ending == Ending::exited && run.exit.code == exit_status_;
    return {as_usual, read_file(run.files.out), read_compared_values(notes)};
  }

  /// The side that the program computes and holds to the other, or -1. A test for NaN or for a blow-up has none, since
  /// it says nothing of accuracy.
  [[nodiscard]] int tested_side(int id) const {
    const ComparedValues &values = usual_.values.at(id);
    const WrittenComparison &comparison = comparisons_[id];
    if (comparison.sign == "==" || comparison.sign == "!=") {
      const bool agree = values.left_larger + values.right_larger == 0;
      return agree && on_one_line(comparison.sides[0]) != on_one_line(comparison.sides[1])
                 ? int{comparison.is_constant[0]}
                 : -1;
    }
    for (const int side : {0, 1}) {
      const bool is_tolerance =
          values.smallest[1 - side] <= 1 || comparison.sides[1 - side].find('*') != std::string::npos;
      if ((side == 0 ? values.left_larger : values.right_larger) == 0 && !comparison.is_constant[side] && is_tolerance)
        return side;
    }
    return -1;
  }

  /// A comparison of times may choose a unit or a remark. The faster clock has three times the tick.
  [[nodiscard]] bool follows_clock(int id) const {
    const auto other = again_.values.find(id);
    const auto is_tripled = [&](int side) {
      const double ratio = other->second.largest[side] / usual_.values.at(id).largest[side];
      return std::abs(std::max(ratio, 1 / ratio) - 3) < 0.01;
    };
    return other == again_.values.end() || is_tripled(0) || is_tripled(1);
  }

  /// Reversing a guard spoils the result, and so changes the verdict too. It shows in what another comparison sees.
  [[nodiscard]] bool changes_other_values(int reversed, const Recording &run) const {
    return std::ranges::any_of(run.values, [&](const auto &entry) {
      const auto &[id, values] = entry;
      const auto usual = usual_.values.find(id);
      const auto again = again_.values.find(id);
      return id != reversed && usual != usual_.values.end() && again != again_.values.end() &&
             usual->second.largest == again->second.largest && values.count == usual->second.count &&
             values.largest != usual->second.largest;
    });
  }

  std::optional<SelfTest> examine(int id) {
    const Recording reversed = run(id);
    if (changes_other_values(id, reversed)) return std::nullopt;
    const WrittenComparison &comparison = comparisons_[id];
    const int side = tested_side(id);
    const ComparedValues &values = usual_.values.at(id);
    SelfTest test{.place = place_of(comparison),
                  .expression = on_one_line(comparison.sides[side]),
                  .value = values.largest[side],
                  .runs_once = values.count == 1};
    if (values.largest[side] < values.smallest[1 - side]) test.bound = values.smallest[1 - side];
    const auto repeats = [&](const std::string &phrase) { return again_.output.find(phrase) != std::string::npos; };
    test.words = first_phrase_of_its_own(usual_.output, reversed.output, repeats);
    if (test.words.empty()) {
      test.words = first_phrase_of_its_own(reversed.output, usual_.output, [](const std::string &) { return true; });
      test.words_mean_failure = !test.words.empty();
    }
    if (reversed.ended_as_usual && test.words.empty()) return std::nullopt;
    return test;
  }

  Project project_;
  Runner &runner_;
  Limits limits_;
  int exit_status_;
  std::vector<WrittenComparison> comparisons_;
  std::filesystem::path program_;
  Recording usual_;
  Recording again_; ///< With the faster clock.
};

} // namespace

std::vector<SelfTest> find_self_tests(const Config &config, Runner &runner, const Limits &limits, int exit_status) {
  try {
    return SelfTestFinder(config, runner, limits, exit_status).find();
  } catch (const Error &error) {
    const std::string_view cause = error.what();
    fmt::print(stderr, "mixtune: warning: cannot look for the program's own tests: {}\n",
               cause.substr(0, cause.find(":\n")));
    return {};
  }
}

} // namespace mixtune
