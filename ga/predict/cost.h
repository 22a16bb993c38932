// The cost model: predicts a vector's time from the weights and a hardware profile, without running anything.
// When memory is the objective, a byte held takes the place of a cycle.
#pragma once

#include "ga/predict/problem.h"
#include "passes/model/transforms.h"

#include <array>

namespace mixtune {

enum class Work : std::uint8_t { arithmetic, division, math, cast, memory };
constexpr std::size_t kinds_of_work = 5;

/// What a vector saves, in shares of the original's time. A loss is negative.
struct Savings {
  double total = 0;
  std::array<double, kinds_of_work> by_work{};
  std::vector<double> by_region;
  /// The time in narrowed operations that the profile prices alike in both formats. It is no part of `total`, but a
  /// compiler may still gain there, by packing straight-line code.
  double unpriced = 0;
  std::vector<double> unpriced_by_region;
};

/// The statements directly in one loop, or those of one function outside its loops, or one copy to or from a GPU,
/// or the work that a library does for one line.
struct Region {
  LoopId loop;
  InstanceId instance;
  bool vectorized = false;
  bool transfer = false;
  std::optional<Place> library_call;
  double time_share = 0;
  std::vector<UnitId> units;       ///< Those that it reads and writes; leaders only.
  std::vector<LoopChange> changes; ///< Those that would let the compiler vectorise it.
};

class CostModel {
public:
  struct Cycles {
    std::array<double, kinds_of_work> by_work{};
    double total = 0;
    double unpriced = 0;
  };

  /// A vector's savings, with what it takes to bring them up to date.
  struct Costs {
    Savings savings;
    std::vector<Cycles> by_region;
  };

  explicit CostModel(const Problem &problem);

  [[nodiscard]] Costs costs(const Formats &formats) const;
  [[nodiscard]] Savings savings(const Formats &formats) const { return costs(formats).savings; }

  /// Prices again only the regions that the change reaches.
  void update(Costs &costs, const Formats &formats, const Resolver::Change &change) const;

  /// The share of the sampled time that lies in the regions. Empty if the program was not sampled.
  [[nodiscard]] std::optional<double> explained_share() const { return explained_share_; }

  /// Relative to the original's.
  [[nodiscard]] double time(const Vector &vector) const;

  [[nodiscard]] const std::vector<Region> &regions() const { return regions_; }

  /// Each statement's share of the original's time is divided among its units. Its compute format has all of it.
  [[nodiscard]] const std::vector<double> &unit_shares() const { return unit_shares_; }

private:
  /// An executed node. Costs are cycles for all its executions.
  struct Operation {
    NodeId node;
    NodeId parent;
    Work work = Work::arithmetic;
    FormatCosts cost;
    double cast = 0;
    double executions = 0;
    bool fusable = false; ///< A product that is free if the sum that it feeds has its format.
  };

  /// A region's traffic to one unit.
  struct Stream {
    UnitId unit;
    double numbers = 0; ///< Moved in all.
    double extent = 0;  ///< Distinct numbers.
  };

  /// A statement like `sum += term` in a loop.
  struct Sum {
    NodeId addition;
    double latency = 0;   ///< Of all its additions, one after another.
    bool ordered = false; ///< The compiler may not reorder it.
  };

  /// A working copy, which costs only while its two ends differ.
  struct Copy {
    Stream made; ///< Its numbers are cycles.
    Stream source;
  };

  struct Workload {
    std::vector<Operation> operations;
    std::vector<Stream> streams;
    std::vector<Sum> sums;
    double overhead = 0;
    Conversions fp16;
    Conversions bf16;
    std::vector<Stream> held; ///< When memory is the objective, these buffers are all that counts.
    Stream transferred;
    Stream library; ///< Its numbers are the sampled cycles of a library's work on the unit.
    Copy copy;
    double stalls = 0; ///< Sampled cycles that no format changes.
    double time_scale = 1;
    std::vector<LoopChange> changes;
    std::vector<Workload> changed; ///< The same loop in vectors, if it has changes.
  };

  [[nodiscard]] Workload make_workload(const Weights &weights, const Region &region,
                                       const std::vector<NodeId> &nodes) const;
  void add_loop_changes(const Weights &weights, const std::vector<NodeId> &nodes, Region &region,
                        Workload &workload) const;
  [[nodiscard]] bool applies(const Workload &workload, Transform kind, const Formats &formats) const;
  [[nodiscard]] Cycles cycles(const Workload &original, const Formats &formats) const;
  void add_region(Region region, Workload workload, const Formats &original);
  void add_library_work(NodeId n, double cycles, const Formats &original);
  void add_transfers(const Weights &weights, const Formats &original);
  void estimate_routines(const Weights &weights, const Formats &original);
  void add_working_copies(const Weights &weights, const Formats &original);
  void fit_samples(const Weights &weights, const Formats &original);
  void add_up(Costs &costs) const;
  void index_regions();
  void count_bytes(double peak_bytes, const Formats &original);
  void share_out(const std::vector<NodeId> &roots);

  const Model &model_;
  const Hardware &hardware_;
  std::vector<bool> accumulations_; ///< By node.
  bool reorders_sums_;
  std::multimap<NodeId, LoopChange> loop_changes_; ///< By their first nodes.
  std::vector<Region> regions_;
  std::vector<Workload> workloads_;
  std::vector<Cycles> original_;
  std::vector<double> unit_shares_;
  std::vector<int> region_of_node_;
  std::vector<std::vector<int>> regions_of_unit_;
  double total_cycles_ = 0;
  std::optional<double> explained_share_;
};

} // namespace mixtune
