// Models built by hand, and an evaluator with a known optimum that builds and runs nothing.
#pragma once

#include "ga/predict/cost.h"
#include "ga/search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <random>
#include <set>

namespace mixtune {

/// A program of one function. Statements go into the loop that was opened last.
struct Sketch {
  Model model{.files = {{.path = "sketch.c"}},
              .functions = {{.name = "main", .instances = {InstanceId(0)}}},
              .instances = {{.function = FunctionId(0)}}};
  Weights weights{.profiled = true};
  Hardware hardware = load_hardware("cpu");

  /// Each unit has one variable.
  static VariableId variable_of(UnitId unit) { return VariableId(int{unit}); }

  [[nodiscard]] Problem problem() const { return {model, weights, hardware}; }

  UnitId scalar(Format format = Format::fp64) { return unit(format, false); }
  UnitId array(Format format = Format::fp64) { return unit(format, true); }

  void loop(double iterations, bool vectorized = true) {
    model.loops.push_back(
        {.place = {FileId(0), static_cast<int>(model.loops.size()) + 1, 1}, .instance = InstanceId(0)});
    weights.loops.push_back({iterations, vectorized});
  }

  NodeId load(UnitId from, double size = 1) {
    return node({.op = Op::load,
                 .original = model.units[from].original,
                 .memory = model.variables[variable_of(from)].buffer,
                 .unit = from,
                 .variable = variable_of(from)},
                size);
  }

  NodeId constant() { return node({.op = Op::constant}, 1); }

  NodeId apply(Op op, std::initializer_list<NodeId> operands, double size = 1) {
    for (const NodeId operand : operands) model.nodes[operand].parent = NodeId(model.nodes.size());
    return node({.op = op}, size);
  }

  /// Returns the statement's compute format.
  UnitId store(UnitId to, NodeId value) {
    const UnitId compute = unit(Format::follow, false);
    model.nodes[value].parent = NodeId(model.nodes.size());
    node({.op = Op::store,
          .original = model.units[to].original,
          .memory = model.variables[variable_of(to)].buffer,
          .unit = to,
          .variable = variable_of(to),
          .compute = compute},
         weights.nodes[value].values.mean);
    return compute;
  }

  void print(UnitId unit, double size = 1) {
    loop(1, false);
    apply(Op::sink, {load(unit, size)}, size);
  }

  /// A hot loop over two arrays, a factor and a temporary. Returns those four units.
  std::vector<UnitId> kernel(double iterations = 1e8) {
    const std::vector<UnitId> units{array(), array(), scalar(), scalar()};
    loop(iterations);
    store(units[3], apply(Op::multiply, {load(units[0]), load(units[2])}));
    store(units[1], apply(Op::add, {apply(Op::multiply, {load(units[3]), constant()}), load(units[0])}));
    print(units[1]);
    return units;
  }

  /// Adds up an array and prints the sum. Returns the sum's unit.
  UnitId total(UnitId of, double terms) {
    const UnitId sum = scalar();
    loop(terms, false);
    store(sum, apply(Op::add, {load(sum, terms / 2), load(of)}, terms / 2));
    print(sum, terms);
    return sum;
  }

private:
  UnitId unit(Format format, bool buffer) {
    const UnitId index(model.units.size());
    model.variables.push_back({.name = "v" + std::to_string(index), .buffer = buffer, .unit = index});
    model.units.push_back({.original = format, .variables = {variable_of(index)}});
    return index;
  }

  NodeId node(Node node, double size) {
    node.instance = InstanceId(0);
    node.loop = LoopId(model.loops.size() - 1);
    weights.nodes.push_back({.count = weights.loops.back().iterations,
                             .values = {.samples = 100, .largest = 2 * size, .smallest = size / 2, .mean = size},
                             .footprint = node.memory ? 1e6 : 0});
    return model.nodes.add(node);
  }
};

/// Times come from the cost model, with noise. The error is the largest among the narrowed units.
class SyntheticEvaluator : public Evaluator {
public:
  explicit SyntheticEvaluator(const Sketch &sketch, unsigned seed = 1)
      : model_(sketch.model), cost_(sketch.problem()), random_(seed) {}

  std::map<UnitId, double> errors;  ///< By unit; any other has a small one.
  std::set<UnitId> in_second_check; ///< Only that one sees their errors.
  bool gives_sizes = true;          ///< If not, a check only passes or fails.
  std::function<double(const Vector &)> true_time = [this](const Vector &vector) { return cost_.time(vector); };
  std::function<int(const Vector &)> patch_lines = [this](const Vector &vector) {
    return static_cast<int>(changed(vector).size());
  };
  double noise = 0.02;
  UnitId unbuildable;
  int budget = 1 << 30;
  int most_emulated = 0;
  int runs = 0;
  int emulated = 0;

  [[nodiscard]] std::vector<UnitId> changed(const Vector &vector) const {
    std::vector<UnitId> units;
    for (const UnitId u : model_.units.ids())
      if (vector[u] != model_.units[u].original) units.push_back(u);
    return units;
  }

  [[nodiscard]] Trial judge(const Vector &vector) const {
    Trial trial{.errors = {0, 0}};
    for (const UnitId unit : changed(vector)) {
      double &largest = trial.errors[in_second_check.count(unit)];
      largest = std::max(largest, errors.contains(unit) ? errors.at(unit) : 0.002 * (1 + (unit * 7 % 23)));
    }
    for (double &error : trial.errors)
      if (!gives_sizes) error = error <= 1 ? 0 : INFINITY;
    trial.error = std::ranges::max(trial.errors);
    trial.status = trial.error <= 1 ? TrialStatus::passed : TrialStatus::inaccurate;
    return trial;
  }

  std::vector<Trial> evaluate(const Batch &batch) override {
    std::vector<Trial> trials;
    for (const Vector &vector : batch.candidates) {
      if (runs >= budget && batch.phase != Phase::restore) break;
      ++runs;
      if (unbuildable != none && vector[unbuildable] != Format::fp64) {
        trials.push_back({.status = TrialStatus::unbuildable, .pinned = {unbuildable}});
        continue;
      }
      trials.push_back(judge(vector));
      trials.back().cost = true_time(vector) * (1 + (noise * std::normal_distribution<double>()(random_)));
      trials.back().cost_noise = noise;
    }
    return trials;
  }

  [[nodiscard]] int emulation_width() const override { return most_emulated > 0 ? 2 : 0; }

  std::vector<Trial> emulate(std::span<const Vector> candidates, Phase phase) override {
    std::vector<Trial> trials;
    for (const Vector &vector : candidates)
      if (emulated < most_emulated || phase == Phase::restore) {
        ++emulated;
        trials.push_back(judge(vector));
      }
    return trials;
  }

  int patch_size(const Vector &vector) override { return patch_lines(vector); }

private:
  const Model &model_;
  CostModel cost_;
  std::mt19937 random_;
};

} // namespace mixtune
