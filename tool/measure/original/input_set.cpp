#include "tool/measure/original/input_set.h"

#include "support/error.h"
#include "support/words.h"
#include "tool/measure/gpu.h"

#include <algorithm>

namespace mixtune {
namespace {

void build_wide_reference(Workspace &workspace) {
  workspace.builder().original();
  const Built wide = workspace.builder().build(reference_lane, workspace.wide_edits());
  if (!wide.succeeded())
    throw Error(Status::original_failed,
                "the program does not build with the formats that it had before its patch:" + excerpt(wide.log), {},
                "errors are measured against that build; make 'mixtune check --vector' pass first");
  workspace.set_reference(wide);
}

} // namespace

std::string describe(const Neighbour &neighbour) {
  return describe(neighbour.baseline->input()) + "; neighbour with seed " + std::to_string(neighbour.seed);
}

InputSet::InputSet(Workspace &workspace) : workspace_(workspace), baselines_(workspace.config().inputs.size()) {
  for (const Input &input : workspace.config().inputs)
    summaries_.push_back({.description = describe(input), .holdout = input.holdout});
  if (!workspace.wide_edits().empty()) build_wide_reference(workspace);
}

void InputSet::run_originals() {
  const std::vector<Input> &inputs = workspace_.config().inputs;
  for (int input = 0; input < std::ssize(inputs); ++input)
    if (!inputs[input].production) baseline(input);
}

Baseline &InputSet::baseline(int input) {
  const Config &config = workspace_.config();
  if (has_baseline(input)) return *baselines_[input];
  baselines_[input] = std::make_shared<Baseline>(
      config, Runner(config, config.inputs[input], workspace_.new_folder("input")), workspace_.reference().program, 0,
      workspace_.builds_for(input), workspace_.marked_programs());
  if (!workspace_.wide_edits().empty())
    if (const Judgement today = baselines_[input]->start_from(original()); !today.passed())
      throw Error(Status::original_failed, "the patch that is already merged fails by itself: " + today.failure,
                  config.inputs[input].place,
                  "'mixtune check --vector' names the variables to widen again; or revert that patch, and tune afresh");
  // Ranks choose their own GPUs.
  if ((input == 0 || input == confirming()) && config.inputs[input].launcher.empty() &&
      uses_cuda(workspace_.builder().recipe()))
    baselines_[input]->try_starting_cuda_early();
  return *baselines_[input];
}

std::vector<int> InputSet::steering() const {
  std::vector<int> inputs;
  for (int input = 0; input < size(); ++input)
    if (!is_held_out(input)) inputs.push_back(input);
  return inputs;
}

int InputSet::confirming() const {
  const std::vector<Input> &inputs = workspace_.config().inputs;
  const auto production = std::ranges::find(inputs, true, &Input::production);
  return production == inputs.end() ? 0 : static_cast<int>(production - inputs.begin());
}

void InputSet::join(int input) {
  summaries_[input].joined = true;
  joined_.held_out.push_back(input);
}

void InputSet::join(Neighbour neighbour) {
  summaries_.push_back({.description = describe(neighbour), .holdout = true, .joined = true});
  baselines_.push_back(std::move(neighbour.baseline));
  joined_.neighbours.push_back(neighbour.seed);
}

void InputSet::join(StretchedInput input) {
  summaries_.push_back({.description = input.description, .holdout = true, .joined = true});
  baselines_.push_back(input.baseline);
  stretched_[size() - 1] = std::move(input);
}

void InputSet::drop_stretched() {
  stretched_.erase(size() - 1);
  summaries_.pop_back();
  baselines_.pop_back();
}

const StretchedInput *InputSet::stretched(int input) const {
  return stretched_.contains(input) ? &stretched_.at(input) : nullptr;
}

} // namespace mixtune
