#include "ga/expert_starts.h"

#include "passes/dataflow/accumulations.h"
#include "passes/dataflow/roles.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace mixtune {
namespace {

constexpr double hot_region_share = 0.01;
constexpr double least_gain = 0.02;

// An inner solver takes a good part of the time, and not all of it.
constexpr double least_solver_share = 0.2;
constexpr double most_solver_share = 0.98;
constexpr std::size_t most_solvers = 3;

/// A unit belongs to a solver if the solver makes this share of its accesses.
constexpr double owned_share = 0.6;

class Expert {
public:
  Expert(const SearchContext &context, const Vector &boldest)
      : model_(context.problem.model), weights_(context.problem.weights), cost_(context.cost), boldest_(boldest),
        roles_(find_roles(model_, weights_)), roots_(find_roots(model_)), is_sum_(boldest.size()),
        is_hot_(boldest.size()) {
    const std::vector<bool> accumulations = find_accumulations(model_);
    for (const NodeId n : model_.nodes.ids())
      if (const Node &node = model_.nodes[n]; accumulations[n] && !node.memory && node.loop != none)
        is_sum_[leader(model_, node.unit)] = true;
    for (const Region &region : cost_.regions())
      for (const UnitId unit : region.units) is_hot_[unit] = is_hot_[unit] || region.time_share >= hot_region_share;
  }

  [[nodiscard]] std::vector<Vector> starts() const {
    const auto is = [&](UnitId unit, UnitRole role) { return is_hot_[unit] && roles_[unit] == role; };
    const auto temporary = [&](UnitId unit) { return is(unit, UnitRole::temporary) && !is_sum_[unit]; };
    std::vector<Vector> vectors{narrowing(temporary), narrowing([&](UnitId unit) { return !is_sum_[unit]; }),
                                narrowing([&](UnitId unit) { return is(unit, UnitRole::table); }),
                                narrowing([&](UnitId unit) { return temporary(unit) || is(unit, UnitRole::table); })};
    for (const std::vector<bool> &inside : inner_solvers()) {
      const std::vector<double> shares = access_shares(inside);
      vectors.push_back(narrowing([&](UnitId unit) { return shares[unit] >= owned_share; }));
    }
    for (std::size_t v = 0, plain = vectors.size(); v < plain; ++v) vectors.push_back(with_casts(vectors[v]));
    return vectors;
  }

private:
  template <class Test> [[nodiscard]] Vector narrowing(Test narrows) const {
    Vector vector = original_vector(model_);
    for (const UnitId u : model_.units.ids())
      if (is_compute(model_.units[u]) ? boldest_[u] == Format::fp64 : narrows(u)) vector[u] = boldest_[u];
    return vector;
  }

  /// A hot statement whose result is stored narrow might as well compute it so.
  [[nodiscard]] Vector with_casts(Vector vector) const {
    const Formats formats = resolve(model_, vector);
    for (const NodeId n : model_.nodes.ids()) {
      const Node &root = model_.nodes[roots_[n]];
      if (!is_arithmetic(model_.nodes[n].op) || formats.nodes[n] != Format::fp64 || root.op != Op::store ||
          formats.nodes[roots_[n]] != Format::fp32 || root.compute == none)
        continue;
      const UnitId compute = leader(model_, root.compute);
      if (is_tunable(model_.units[compute]) && vector[compute] == Format::follow &&
          cost_.unit_shares()[compute] >= hot_region_share)
        vector[compute] = Format::fp32;
    }
    return vector;
  }

  /// For each solver, by instance: whether it is the solver's function, or is called from there.
  [[nodiscard]] std::vector<std::vector<bool>> inner_solvers() const {
    std::vector<double> own(model_.instances.size());
    double all = 0;
    for (const Region &region : cost_.regions())
      if (region.instance != none) own[region.instance] += region.time_share;
    for (const double share : own) all += share;
    std::vector<std::vector<InstanceId>> callees(own.size());
    for (const Call &call : model_.calls)
      if (call.caller != none) callees[call.caller].push_back(call.callee);

    std::map<double, std::vector<bool>, std::greater<>> by_share;
    for (const Function &function : model_.functions) {
      std::vector<bool> inside(own.size());
      double share = 0;
      for (std::vector<InstanceId> pending = function.instances; !pending.empty();) {
        const InstanceId instance = pending.back();
        pending.pop_back();
        if (inside[instance]) continue;
        inside[instance] = true;
        share += own[instance];
        pending.insert(pending.end(), callees[instance].begin(), callees[instance].end());
      }
      if (share >= least_solver_share * all && share <= most_solver_share * all)
        by_share.emplace(share, std::move(inside));
    }
    std::vector<std::vector<bool>> solvers;
    for (auto &[share, inside] : by_share)
      if (solvers.size() < most_solvers) solvers.push_back(std::move(inside));
    return solvers;
  }

  /// By unit: the share of its loads and stores that these instances make.
  [[nodiscard]] std::vector<double> access_shares(const std::vector<bool> &inside) const {
    std::vector<double> shares(boldest_.size());
    std::vector<double> all(boldest_.size(), 1);
    for (const NodeId n : model_.nodes.ids()) {
      const Node &node = model_.nodes[n];
      if (node.unit == none) continue;
      all[leader(model_, node.unit)] += weights_.nodes[n].count;
      if (node.instance != none && inside[node.instance]) shares[leader(model_, node.unit)] += weights_.nodes[n].count;
    }
    for (std::size_t u = 0; u < shares.size(); ++u) shares[u] /= all[u];
    return shares;
  }

  const Model &model_;
  const Weights &weights_;
  const CostModel &cost_;
  const Vector &boldest_;
  std::vector<UnitRole> roles_;
  std::vector<NodeId> roots_;
  std::vector<bool> is_sum_;
  std::vector<bool> is_hot_;
};

} // namespace

std::vector<Vector> expert_starts(const SearchContext &context, const Vector &boldest) {
  std::set<std::pair<double, Vector>> ranked;
  for (Vector &vector : Expert(context, boldest).starts()) {
    context.history.apply_pins(vector);
    if (const double time = context.cost.time(vector); time < 1 - least_gain) ranked.emplace(time, std::move(vector));
  }
  std::vector<Vector> starts;
  starts.reserve(ranked.size());
  for (const auto &[time, vector] : ranked) starts.push_back(vector);
  return starts;
}

} // namespace mixtune
