// Weights and costs of a CUDA program, from traces that are made up here.
#include "ga/predict/cost.h"
#include "ga/predict/gpu_weights.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

/// `main` copies unit 0 to the device, and launches `fluid::step`, which calls `flux` on that unit, and `damp`.
class TracedProgram : public testing::Test {
protected:
  static constexpr InstanceId in_main{0}, in_step{1}, in_damp{2}, in_flux{3};

  const Model model{.variables = {{.unit = UnitId(0)}, {.unit = UnitId(1)}},
                    .units = {{.variables = {VariableId(0)}}, {.variables = {VariableId(1)}}},
                    .nodes = {{.memory = true, .parent = NodeId(1), .unit = UnitId(0), .instance = in_flux},
                              {.op = Op::store, .memory = true, .unit = UnitId(0), .instance = in_flux},
                              {.memory = true, .parent = NodeId(3), .unit = UnitId(1), .instance = in_damp},
                              {.op = Op::store, .memory = true, .unit = UnitId(1), .instance = in_damp}},
                    .functions = {{.name = "main", .instances = {in_main}},
                                  {.name = "fluid::step", .instances = {in_step}, .kernel = true},
                                  {.name = "(anonymous namespace)::damp", .instances = {in_damp}, .kernel = true},
                                  {.name = "flux", .instances = {in_flux}, .device = true}},
                    .instances = {{.function = FunctionId(0)},
                                  {.function = FunctionId(1)},
                                  {.function = FunctionId(2)},
                                  {.function = FunctionId(3)}},
                    .calls = {{in_main, in_step}, {in_main, in_damp}, {in_step, in_flux}},
                    .transfers = {{.unit = UnitId(0), .instance = in_main}}};
  const Hardware hardware = load_hardware("a100");
  const KernelTrace step{"_ZN5fluid4stepIdLi3EEEvPT_", {10, 1e7}, 6};
  const KernelTrace damp{"_ZN12_GLOBAL__N_14dampEPd", {20, 4e7}, 1};

  /// The shares of `step`, `damp` and the transfer in the time, then the time of the all-float program.
  [[nodiscard]] std::vector<double> predict(const GpuTrace &trace, double seconds) const {
    Weights weights = gpu_weights(model, trace).value_or(Weights{});
    weights.seconds = seconds;
    weights.time_scales = fit_time_scales(model, weights, hardware, trace);
    const CostModel cost({model, weights, hardware});
    return {cost.regions()[1].time_share, cost.regions()[0].time_share, cost.regions()[2].time_share,
            cost.time(uniform_vector(model, Format::fp32))};
  }

  static auto near(const std::vector<double> &values) { return testing::Pointwise(testing::DoubleNear(1e-3), values); }
};

TEST_F(TracedProgram, CountsFollowTheThreadsThroughDeviceFunctions) {
  const Weights weights = gpu_weights(model, {{step, damp}}).value_or(Weights{});
  EXPECT_EQ(weights.nodes.at(0).count, 1e7);
  EXPECT_EQ(weights.nodes.at(0).footprint, 8e6);
  EXPECT_EQ(weights.nodes.at(2).count, 4e7);
}

TEST_F(TracedProgram, AStaticKernelIsFoundInRelocatableCode) {
  const KernelTrace hidden{"__nv_static_28__8c215fee_7_main_cu__Z3runPd__Z4dampPd", {20, 4e7}, 1};
  EXPECT_EQ(gpu_weights(model, {{step, hidden}}).value_or(Weights{}).nodes.at(2).count, 4e7);
}

TEST_F(TracedProgram, OnlyAKernelThatSurelyNeverRanIsCold) {
  const KernelTrace library{"_Z5dgemmPd", {1, 1}, 1};
  EXPECT_EQ(gpu_weights(model, {{step}}).value_or(Weights{}).nodes.at(2).count, 0);
  EXPECT_GT(gpu_weights(model, {{step, library}}).value_or(Weights{}).nodes.at(2).count, 0);
  EXPECT_FALSE(gpu_weights(model, {{library}}));
}

TEST_F(TracedProgram, KernelsAndTransfersGetTheirMeasuredShares) {
  EXPECT_THAT(predict({{step, damp}, 2}, 10), near({0.6, 0.1, 0.2, 0.55}));
}

TEST_F(TracedProgram, ATimerAroundTheKernelsLeavesOutTheTransfers) {
  EXPECT_THAT(predict({{step, damp}, 2}, 7), near({6.0 / 7, 1.0 / 7, 0, 0.5}));
}

TEST_F(TracedProgram, TransfersCountWithoutATrace) {
  const Weights weights = static_weights(model);
  const CostModel cost({model, weights, hardware});
  EXPECT_GT(cost.unit_shares()[0], 10 * cost.unit_shares()[1]);
}

} // namespace
} // namespace mixtune
