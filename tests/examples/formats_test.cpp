// The search on examples/formats. The objective `model` times nothing, so each result repeats exactly.
#include "tests/tool/commands.h"

#include <set>

namespace mixtune {
namespace {

using nlohmann::json;
using testing::AnyOf;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

class FormatExamples : public Commands {
protected:
  json report;

  /// Tunes a copy of the example.
  void tune_example(const std::string &name, const std::string &options = "") {
    std::filesystem::copy(MIXTUNE_SOURCE_DIR "/examples/formats/" + name, top,
                          std::filesystem::copy_options::skip_existing | std::filesystem::copy_options::recursive);
    report = tune("--jobs 2 " + options);
    for (const json &check : report["checks"]) EXPECT_LE(check["error"], check["threshold"]);
    shell(MIXTUNE_PYTHON " -m jsonschema -i mixtune-out/report.json '" MIXTUNE_SOURCE_DIR
                         "/tool/report/report.schema.json'");
  }

  /// By the end of its id.
  [[nodiscard]] json variable(const std::string &name) const {
    for (const json &each : report["variables"])
      if (each["id"].get<std::string>().ends_with("::" + name)) return each;
    throw std::out_of_range("no variable " + name);
  }

  [[nodiscard]] std::vector<std::string> formats(std::initializer_list<const char *> names) const {
    std::vector<std::string> found;
    for (const char *name : names) found.push_back(variable(name)["format"]);
    return found;
  }

  /// `check` must pass at the vector, and fail at a far tighter threshold, both before and after the patch.
  void expect_guarded(const std::string &tighter) {
    for (const bool patched : {false, true}) {
      if (patched) shell("git apply mixtune-out/tuned.patch");
      const Captured passing = mixtune("check --vector mixtune-out/precision.toml");
      EXPECT_EQ(passing.exit.code, 0) << patched << passing.output << passing.errors;
      const Captured failing = mixtune("check --vector mixtune-out/precision.toml " + tighter);
      EXPECT_EQ(failing.exit.code, 1) << patched << failing.output << failing.errors;
    }
  }
};

TEST_F(FormatExamples, TrapezoidEvaluatesInFloatAndSumsInDouble) {
  tune_example("trapezoid");
  EXPECT_THAT(formats({"integrand::x", "integrand::return"}), Each("fp32"));
  EXPECT_THAT(patch, HasSubstr("sinf("));
  EXPECT_EQ(variable("sum")["format"], "fp64");
}

TEST_F(FormatExamples, APredictionIsLabelledAndIsNoSpeedup) {
  tune_example("gelu");
  EXPECT_EQ(report["speedup"], nullptr);
  EXPECT_EQ(report["timing"], nullptr);
  EXPECT_EQ(report["prediction"]["hardware"], "rtx4080");
  EXPECT_GT(report["prediction"]["speedup"], 1.03);
  for (const json &trial : report["trials"]) EXPECT_EQ(trial["speedup"], nullptr);
  EXPECT_THAT(summary, testing::StartsWith("tuned: predicted "));
  shell("rm mixtune-out/report.md && '" MIXTUNE_BIN_DIR "/mixtune' report && grep predicted mixtune-out/report.md");
}

TEST_F(FormatExamples, GeluHasNoDoubleLeft) {
  tune_example("gelu");
  shell("git apply mixtune-out/tuned.patch");
  const std::string code =
      shell(MIXTUNE_CLANG " -O1 -fno-inline -S -emit-llvm -o - gelu.c | sed -n '/^define.*@gelu/,/^}/p'");
  EXPECT_THAT(code, HasSubstr("@tanhf"));
  EXPECT_THAT(code, Not(HasSubstr("double")));
}

TEST_F(FormatExamples, DotHasFloatInputsAndADoubleProductAndSum) {
  tune_example("dot");
  EXPECT_THAT(formats({"signal", "pattern"}), Each("fp32"));
  EXPECT_EQ(variable("sum")["format"], "fp64");
  EXPECT_THAT(patch, Not(HasSubstr("fmaf")));
}

TEST_F(FormatExamples, RefinementHasNarrowFactorsAndAWideResidual) {
  for (const std::string file : {"mixtune.toml", "gmres.toml"}) {
    tune_example("refine", "--config " + file);
    EXPECT_THAT(formats({"factors", "multiplier"}), Each("fp32")) << file;
    EXPECT_THAT(formats({"matrix", "remainder", "solution"}), Each("fp64")) << file;
  }
}

TEST_F(FormatExamples, AnIllConditionedSystemKeepsWideFactors) {
  tune_example("refine", "--config ill-conditioned.toml");
  EXPECT_EQ(variable("factors")["format"], "fp64");
  EXPECT_EQ(report["outcome"], "unchanged");
  EXPECT_GT(report["search"]["executed"], 0);
}

TEST_F(FormatExamples, AdvectionKeepsOnlyTheMeanInDouble) {
  tune_example("advect");
  EXPECT_THAT(formats({"mean", "mass"}), Each("fp64"));
  EXPECT_THAT(formats({"slope", "curvature"}), Each("fp32"));
}

TEST_F(FormatExamples, TheSplitFftHasBothPartsInFp16) {
  tune_example("splitfft");
  EXPECT_THAT(formats({"hi", "lo"}), Each("fp16"));
  EXPECT_THAT(formats({"s1", "s2", "sum_re", "turned_re"}), Each("fp32"));
  // The same formats without the second part err over a hundred times as much as the threshold allows.
  EXPECT_EQ(mixtune("check --vector mixtune-out/precision.toml --args '15 plain' --rel 2e-4").exit.code, 1);
  expect_guarded("--rel 1e-9");
}

TEST_F(FormatExamples, TrainingKeepsMasterWeightsAndSumsInFloat) {
  tune_example("train");
  EXPECT_THAT(formats({"activations", "output_gradients", "hidden_gradients", "weights1", "weights2"}), Each("fp16"));
  EXPECT_THAT(formats({"master1", "master2", "forward::sum", "gradient1", "loss"}), Each("fp32"));
  EXPECT_EQ(variable("hidden_gradients")["fp16_scale"], nullptr);
}

TEST_F(FormatExamples, TrainingWithoutALossScaleIsAdvisedOne) {
  tune_example("train", "--args '4 1'");
  const json gradients = variable("hidden_gradients");
  EXPECT_NE(gradients["format"], "fp16");
  EXPECT_GT(gradients["lost_in_fp16"], 0.01);
  EXPECT_GE(gradients["fp16_scale"], 1024);
  EXPECT_THAT(summary, HasSubstr("'hidden_gradients' was not tried in fp16"));
}

TEST_F(FormatExamples, MemoryIsHalvedBy16Bits) {
  tune_example("sweep", "--objective memory --max-slowdown 1000 --args '8192 4096 2'");
  EXPECT_THAT(variable("stack")["format"], AnyOf("fp16", "bf16"));
  EXPECT_NEAR(report["memory"]["tuned_bytes"].get<double>() / report["memory"]["original_bytes"].get<double>(), 0.5,
              0.05);
  EXPECT_THAT(summary, HasSubstr("peak memory from"));
}

TEST_F(FormatExamples, WideningTakesOnlyTheSums) {
  tune_example("variance", "--objective model");
  std::set<std::string> widened;
  for (const json &each : report["variables"])
    if (each["format"] == "fp64") widened.insert(each["name"]);
  EXPECT_THAT(widened, testing::ElementsAre("squares", "total"));
  EXPECT_EQ(mixtune("check").exit.code, 1);
  shell("git apply mixtune-out/tuned.patch");
  EXPECT_EQ(mixtune("check").exit.code, 0);
  EXPECT_THAT(tune("--objective model")["reason"], HasSubstr("already within its thresholds"));
}

TEST_F(FormatExamples, AFormatThatDoesNotBuildIsRefused) {
  // The project's macro takes a name that the header needs.
  for (const std::string command : {"tune --rel 1e-3 --formats fp32,bf16", "apply --uniform bf16"})
    EXPECT_THAT(refusal(command + " --compiler gcc waves.c -- -O2 -Dbits=64"),
                testing::AllOf(testing::StartsWith("status 2"), HasSubstr("'gcc' cannot build bf16"),
                               HasSubstr("error: expected")));
  write("doubles.c", "int main(int count, char **words) { double x = count; return x > 5 && words; }\n");
  EXPECT_THAT(refusal("tune doubles.c --rel 1e-6 --widen"), HasSubstr("no float that can be widened"));
}

} // namespace
} // namespace mixtune
