#include "tool/commands/check/guard.h"

#include "ga/widen/culprits.h"
#include "ga/widen/wide_view.h"
#include "passes/dataflow/hazards/instruments.h"
#include "passes/rewrite/merged_switch.h"
#include "support/files.h"
#include "support/text.h"
#include "support/words.h"
#include "tool/build/float_build.h"
#include "tool/build/project.h"
#include "tool/commands/check/cases.h"
#include "tool/commands/check/new_fp64.h"
#include "tool/report/rows.h"
#include "tool/report/stored/merged_ids.h"
#include "tool/results/read/readable.h"
#include "tool/results/select/unchecked.h"

#include <algorithm>
#include <deque>
#include <fmt/format.h>

namespace mixtune {

namespace {

namespace fs = std::filesystem;

constexpr int wide_lane = 0;
constexpr int narrow_lane = 1;
constexpr int max_blame_builds = 40;

/// A change to the science also changes the wide build, so a stored output says nothing about which variable to widen.
bool fails_for_precision(const GuardCase &each) {
  return !each.comparison.passed && each.kind != GuardCase::Kind::stored_output;
}

bool passes_or_is_undecided(const GuardCase &each) { return each.comparison.passed || each.comparison.undecided; }

Versions versions_of_vector(Project &project, std::span<const ChosenFormat> choices, const std::string &file) {
  if (!choices.empty()) project.install_frames(read_frames(project.model(), project.sources(), file));
  for (const OverriddenPin &pin : overridden_pins(project.model(), choices, !project.is_float_build())) {
    fmt::print(stderr, "{}", pin.warning);
    project.lift_pin(pin.unit);
  }
  if (!project.is_float_build()) return find_versions(project.model(), choices);
  Versions versions{widest_vector(project.model(), true), to_vector(project.model(), choices)};
  for (std::size_t u = 0; u < versions.wide.size(); ++u)
    versions.wide[u] = std::max(versions.wide[u], versions.narrow[u]);
  return versions;
}

class Guard {
public:
  Guard(const GuardOptions &options, const Config &config, std::span<const ChosenFormat> choices)
      : options_(options), config_(config),
        folder_(options.record.empty() ? fs::proximate(config.folder / "mixtune-record") : fs::path(options.record)),
        record_(options.update ? std::nullopt : read_record(folder_)), demands_(find_all_demands()),
        default_build_(config, options.model, Patches::only_built),
        is_merged_opt_in_(!options.vector.empty() && has_merged_opt_in(default_build_.model()) &&
                          read_opt_in(options.vector)),
        variant_(is_merged_opt_in_        ? BuildVariant{.flags = {std::string(opt_in_flag)}}
                 : options.vector.empty() ? std::nullopt
                                          : read_float_build(options.vector)),
        project_(variant_ ? float_build_.emplace(default_build_, *variant_, Patches::only_built).project()
                          : default_build_),
        model_(project_.model()),
        versions_(options.vector.empty()
                      ? find_versions(model_)
                      : versions_of_vector(project_, is_merged_opt_in_ ? std::span<const ChosenFormat>() : choices,
                                           options.vector)) {}

  GuardFindings run() && {
    const auto [wide, narrow] = variant_ ? build_default_and_float() : build_both();
    findings_.subject = describe_subject();
    for (int input = 0; input < std::ssize(config_.inputs); ++input) {
      InputGuard &guard = inputs_.emplace_back(project_.config(), input, demands_[input], project_.new_folder("input"),
                                               wide, project_.builds_for(input), project_.marked_programs());
      std::ranges::move(guard.judge(narrow), std::back_inserter(findings_.cases));
    }
    refuse_blind_checks();
    add_notes();
    const std::vector<WideStatement> statements = find_wide_statements(model_, versions_);
    if (findings_.failures() == 0) judge_with_wide_instruments();
    if (findings_.failures() == 0) try_switch();
    if (options_.update)
      update(statements);
    else
      report_new_fp64(statements);
    if (findings_.failures() > 0) find_remedy();
    return std::move(findings_);
  }

private:
  [[nodiscard]] std::vector<Demands> find_all_demands() const {
    std::vector<Demands> demands(config_.inputs.size());
    for (int input = 0; input < std::ssize(demands); ++input)
      demands[input] = find_demands(options_, config_, folder_, record_, input);
    return demands;
  }

  [[nodiscard]] std::string describe_subject() const {
    if (variant_)
      return fmt::format("the float build ({}) at {} with the default build", describe(*variant_), options_.vector);
    return options_.vector.empty() ? "the program with its widened copy"
                                   : fmt::format("the program at {} with its original formats", options_.vector);
  }

  Built build(int lane, const Edits &edits) {
    return edits.empty() ? project_.builder().original() : project_.builder().build(lane, edits);
  }

  std::pair<fs::path, fs::path> build_default_and_float() {
    project_.builder().original();
    const Edits edits = project_.edits(versions_.narrow);
    if (!edits.empty())
      findings_.notes.emplace_back("today's source lacks some of the vector's formats, so it was checked with them "
                                   "applied; 'mixtune apply --in-place' writes them");
    const Built narrow = build(narrow_lane, edits);
    if (!narrow.succeeded())
      throw Error(Status::original_failed, "the float build fails with its chosen formats:" + excerpt(narrow.log),
                  variant_->place);
    return {project_.reference().program, narrow.program};
  }

  std::pair<fs::path, fs::path> build_both() {
    const auto vacuous = [&](const std::string &cause) {
      return Error(Status::usage, cause + ", so there is nothing to check", options_.vector,
                   options_.vector.empty() ? "name a precision vector with --vector, such as mixtune-out/precision.toml"
                                           : "");
    };
    const Edits wide_edits = project_.edits(versions_.wide);
    const Edits narrow_edits = project_.edits(versions_.narrow);
    if (wide_edits == narrow_edits)
      throw vacuous(options_.vector.empty() ? "the program has no float that can be widened"
                                            : "the vector changes no format");
    project_.builder().original();
    const Built wide = build(wide_lane, wide_edits);
    const Built narrow = build(narrow_lane, narrow_edits);
    for (const Built *built : {&wide, &narrow})
      if (built->fails_tests)
        throw Error(
            Status::original_failed,
            fmt::format("the program compiles with its {} formats, but a later step of the build command fails:{}",
                        built == &wide ? "wide" : "chosen", excerpt(built->log)));
      else if (!built->succeeded())
        throw Error(Status::original_failed, fmt::format("the program does not build with its {} formats:{}",
                                                         built == &wide ? "wide" : "chosen", excerpt(built->log)));
    if (wide.fingerprint == narrow.fingerprint)
      throw vacuous("the wide and the narrow source compile to the same program");
    return {wide.program, narrow.program};
  }

  [[nodiscard]] Location locate(const Place &place) const {
    return {fs::proximate(config_.root / model_.files[place.file].path), place.line};
  }

  /// A drift that is measured in fp32 can be 0 whatever its true size.
  void judge_with_wide_instruments() {
    const auto passes_zero = [&](const GuardCase &each) {
      return each.kind == GuardCase::Kind::threshold &&
             inputs_[each.input].baseline().reference().passes_zero(each.comparison.check);
    };
    if (std::ranges::none_of(findings_.cases, passes_zero)) return;
    Vector vector = versions_.narrow;
    for (const Part &part : find_measuring_parts(model_, project_.sources(), bounded_labels(config_.checks))) {
      const Vector wider = with_wide_part(model_, versions_, part);
      if (findings_.failures() > 0 || std::exchange(vector, wider) == wider) continue;
      const Built built = build(narrow_lane, project_.edits(vector));
      if (!built.succeeded())
        throw Error(Status::original_failed, "the program does not build with wide instruments:" + excerpt(built.log));
      for (InputGuard &input : inputs_)
        for (const GuardCase &each : input.judge(built.program))
          if (passes_zero(each) && !each.comparison.passed)
            *std::ranges::find(findings_.cases, each.title(), &GuardCase::title) = each;
    }
    if (findings_.failures() == 0) return;
    findings_.notes.emplace_back(
        "the program passes as it is, but only because it measures in fp32 what a check reads; "
        "these figures were measured with those variables in fp64");
    versions_.narrow = vector;
  }

  /// Few builds define the macro, so a change that breaks the way back would go unseen until it is needed.
  void try_switch() {
    const std::optional<MergedSwitch> merged = find_merged_switch(model_, project_.sources());
    if (!merged) return;
    const std::string &header = model_.files[merged->header].path;
    const Built built =
        build(narrow_lane, {{header, with_macro_defined(project_.sources()[merged->header], merged->macro)}});
    if (!built.succeeded())
      throw Error(Status::original_failed,
                  fmt::format("the program does not build with {} defined:{}", merged->macro, excerpt(built.log)),
                  header, "write its names wherever new code shares a buffer with the tuned code");
    for (InputGuard &input : inputs_)
      for (GuardCase &each : input.judge(built.program)) {
        if (each.kind != GuardCase::Kind::threshold || each.comparison.passed) continue;
        each.arguments += fmt::format("; with {} defined", merged->macro);
        findings_.cases.push_back(std::move(each));
        findings_.remedy = fmt::format("with {} defined, the program computes something else; make each change on both "
                                       "sides of that switch",
                                       merged->macro);
      }
  }

  void refuse_blind_checks() const {
    if (findings_.failures() > 0) return;
    for (const InputGuard &input : inputs_)
      if (!input.unseen().source.empty()) throw blind_check(config_.checks[0], input.unseen());
  }

  void add_notes() {
    std::vector<LeftOut> left_out;
    std::vector<Advice> warnings;
    for (const InputGuard &input : inputs_) {
      std::ranges::move(input.baseline().reference().left_out(), std::back_inserter(left_out));
      std::ranges::move(input.baseline().warnings(), std::back_inserter(warnings));
      findings_.unchecked.merge(input.baseline().reference().unchecked());
    }
    if (const int runs = fewest_runs(config_); runs > 0) warnings.push_back({describe_unseen(runs)});
    for (const LeftOut &entry : distinct_left_out(left_out))
      findings_.notes.push_back("not compared: " + describe(entry));
    for (const Advice &warning : distinct_warnings(warnings)) findings_.notes.push_back(warning.text);
  }

  void report_new_fp64(const std::vector<WideStatement> &statements) {
    for (const WideStatement &statement : statements) {
      const bool is_new = record_ ? !record_->wide_statements.contains(statement.id)
                                  : !options_.vector.empty() && !variant_ && !statement.promoted.empty();
      if (!is_new) continue;
      const std::string cause = statement.promoted.empty()
                                    ? ""
                                    : fmt::format(": a double literal or math call promotes '{}'", statement.promoted);
      findings_.new_fp64.push_back(
          {locate(statement.place),
           fmt::format("new double arithmetic in a tuned loop, in {}{}", statement.function, cause)});
    }
  }

  void update(const std::vector<WideStatement> &statements) {
    if (findings_.failures() > 0) {
      findings_.notes.emplace_back("nothing was recorded, since the check fails");
      return;
    }
    for (int input = 0; options_.stored_outputs && input < std::ssize(inputs_); ++input) {
      std::vector<RunFiles> runs;
      for (const Run &run : inputs_[input].baseline().runs()) runs.push_back(run.files);
      store_outputs(config_.checks, runs, folder_, input);
    }
    Record record;
    for (const GuardCase &each : findings_.cases)
      record.errors.push_back({each.comparison.check, each.input, each.arguments, each.comparison.error});
    for (const WideStatement &statement : statements) record.wide_statements.insert(statement.id);
    write_record(record, folder_);
    findings_.notes.push_back(fmt::format("recorded in {}; commit that folder", folder_.string()));
  }

  bool passes_with(const std::vector<UnitId> &widened) {
    Vector vector = versions_.narrow;
    for (const UnitId unit : widened) vector[unit] = versions_.wide[unit];
    const Built built = build(narrow_lane, project_.edits(vector));
    return built.succeeded() && std::ranges::none_of(inputs_, [&](InputGuard &input) {
             return std::ranges::any_of(input.judge(built.program), fails_for_precision);
           });
  }

  void find_remedy() {
    if (std::ranges::all_of(findings_.cases, passes_or_is_undecided))
      findings_.remedy = "the runs are too few to tell whether precision is the cause; raise 'runs', or allow more";
    else if (std::ranges::none_of(findings_.cases, fails_for_precision))
      findings_.remedy = "precision is not the cause; if the results changed on purpose, add --update to store them";
    else if (variant_ && findings_.remedy.empty() && !passes_with(versions_.units()))
      findings_.remedy = "the float build fails even with everything widened that may change; tune again";
    else if (findings_.remedy.empty())
      blame();
  }

  void blame() {
    fmt::print(stderr, "mixtune: the check fails; looking for what to widen, in at most {} builds\n", max_blame_builds);
    const PassesWith passes = [this](const std::vector<UnitId> &widened) { return passes_with(widened); };
    const std::vector<std::string> ids = ids_before_copying(model_);
    for (const UnitId unit : find_culprits(versions_.units(), passes, max_blame_builds))
      for (const VariableId v : model_.units[unit].variables) {
        const Variable &variable = model_.variables[v];
        const std::string &id = options_.vector.empty() ? variable.id : ids[v];
        findings_.culprits.push_back(
            {locate(variable.place), fmt::format("{} to {}", id, to_string(versions_.wide[unit]))});
      }
    if (is_merged_opt_in_) {
      findings_.remedy = "declare each of them double, or revert the patch and tune again";
      return;
    }
    if (variant_) {
      findings_.remedy = fmt::format(R"(add each to {} as {{ original = "fp32", format = "fp64" }}, or with "follow" )"
                                     "as the original of a statement, and run 'mixtune apply --in-place' with that "
                                     "vector; or tune again",
                                     options_.vector);
      return;
    }
    findings_.remedy =
        options_.vector.empty()
            ? "run 'mixtune tune --widen', whose patch also widens the literals, casts and math calls that they meet"
            : fmt::format("give them that 'format' in {} and, if the patch is merged, run 'mixtune apply "
                          "--in-place' with that vector; or tune again",
                          options_.vector);
  }

  const GuardOptions &options_;
  const Config &config_;
  fs::path folder_;
  std::optional<Record> record_;
  std::vector<Demands> demands_;
  Project default_build_;
  bool is_merged_opt_in_; ///< The source then has a float build, which holds all that the vector lists.
  std::optional<BuildVariant> variant_;
  std::optional<FloatBuild> float_build_;
  Project &project_;
  const Model &model_;
  Versions versions_;
  std::deque<InputGuard> inputs_;
  GuardFindings findings_;
};

void write_output(const fs::path &path, const std::string &text) {
  if (path.empty()) return;
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  write_file(path, text);
}

} // namespace

GuardResult guard(const GuardOptions &options) {
  if (options.max_growth && !(*options.max_growth > 1))
    throw Error(Status::usage, "--max-growth is a factor, and must be more than 1");
  const Config config = load_config(options.project);
  require_checks(config);
  for (const Check &check : config.checks) require_readable(check);
  const std::vector<ChosenFormat> choices =
      options.vector.empty() ? std::vector<ChosenFormat>() : read_choices(options.vector);
  const GuardFindings findings = Guard(options, config, choices).run();
  write_output(options.junit, to_junit(findings));
  write_output(options.sarif, to_sarif(findings));
  write_output(options.markdown, to_markdown(findings));
  return {findings.failures() == 0 ? Status::done : Status::check_failed, to_text(findings)};
}

} // namespace mixtune
