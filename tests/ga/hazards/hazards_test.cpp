// Analyses and profiles small programs. A comment such as `// sum: clock` says which hazard shows on its line, and
// which variables it must keep wide. No other line may have one.
#include "ga/polish/safeguards.h"
#include "passes/dataflow/hazards/instruments.h"
#include "passes/profile/profile.h"
#include "tests/passes/program.h"

#include <gmock/gmock.h>
#include <sstream>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::UnorderedElementsAre;

using Names = std::set<std::string>;

Weights profile(const TestProgram &program) {
  const std::filesystem::path prefix = std::filesystem::path(MIXTUNE_BIN_DIR).parent_path();
  const std::filesystem::path counts = program.root() / "counts";
  std::filesystem::create_directory(counts);
  std::vector<std::string> compile = profile_flags(prefix / profile_plugin_path);
  compile.insert(compile.begin(), {MIXTUNE_CLANG, "main.c"});
  compile.insert(compile.end(), {prefix / profile_runtime_path, "-lm", "-o", "program"});
  for (const std::vector<std::string> &command : {compile, {program.root() / "program"}}) {
    const Captured run = capture(
        {.arguments = command, .directory = program.root(), .environment = {{std::string(profile_variable), counts}}});
    EXPECT_TRUE(run.exit.succeeded()) << run.errors;
  }
  return read_profile(program.model, counts, program.root()).value();
}

Names names_in(const Model &model, const Part &part) {
  Names names;
  for (const UnitId unit : part.units)
    for (const VariableId variable : model.units[leader(model, unit)].variables)
      names.insert(model.variables[variable].name);
  return names;
}

class Families : public testing::TestWithParam<const char *> {};

TEST_P(Families, FindWhatIsMarkedAndNothingElse) {
  const std::string source =
      read_file(MIXTUNE_SOURCE_DIR "/tests/ga/hazards/programs/" + std::string(GetParam()) + ".c");
  const TestProgram program({{"main.c", source}}, {});
  const Model &model = program.model;
  const std::vector<Hazard> hazards = find_hazards(model, profile(program));
  std::istringstream lines(source);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    std::istringstream mark(line.find("// ") == std::string::npos ? "" : line.substr(line.find("// ") + 3));
    std::string kind;
    mark >> kind;
    std::optional<Part> found;
    for (const Hazard &hazard : hazards) {
      if (model.nodes[hazard.node].place.line != number || hazard.concern == Concern::slight) continue;
      EXPECT_NE(kind, "") << line << "\n" << hazard.text;
      if (kind == std::string(to_string(hazard.kind)) + ":") (found ? *found : found.emplace()).merge(hazard.part);
    }
    ASSERT_EQ(found.has_value(), !kind.empty()) << line;
    if (found) {
      EXPECT_THAT(names_in(model, *found), IsSupersetOf(Names(std::istream_iterator<std::string>(mark), {}))) << line;
    }
  }

  for (const Hazard &hazard : hazards) {
    Vector vector(model.units.size(), Format::fp32);
    keep_wide(model, hazard.part, vector);
    EXPECT_FALSE(is_exposed(model, hazard, resolve(model, vector))) << hazard.text;
  }
}

INSTANTIATE_TEST_SUITE_P(Hazards, Families,
                         testing::Values("sums", "integers", "random", "domains", "extremes", "guards", "cancellation",
                                         "tolerances", "products"),
                         [](const auto &each) { return std::string(each.param); });

std::vector<Hazard> hazards_of(HazardKind kind, const std::string &source) {
  const TestProgram program({{"main.c", source}}, {});
  std::vector<Hazard> hazards = find_hazards(program.model, profile(program));
  std::erase_if(hazards, [&](const Hazard &hazard) { return hazard.kind != kind; });
  return hazards;
}

TEST(Domains, TellCancellationFromOperandsThatDieAway) {
  const auto slopes = [](const std::string &next) {
    return hazards_of(HazardKind::domain, R"(#include <stdio.h>
static double u[300];
int main(void) {
  double least = 1e9;
  u[0] = 2;
  for (int i = 1; i < 300; i++) u[i] = )" + next +
                                              R"(;
  for (int i = 1; i < 300; i++) {
    double slope = u[i - 1] - u[i];
    if (slope > 1e-9 && 1 / slope < least) least = 1 / slope;
  }
  printf("%g\n", least);
})");
  };
  EXPECT_THAT(slopes("u[i - 1] - 1e-6 * i"), Not(IsEmpty()));
  EXPECT_THAT(slopes("0.3 * u[i - 1]"), IsEmpty());
}

TEST(Sums, InABufferAreAsLikelyAsASingleOneIfTheyRiseForTheWholeRun) {
  const auto concern = [](const std::string &restart) {
    const std::vector<Hazard> hazards = hazards_of(HazardKind::sum, R"(#include <stdio.h>
static double sum[50];
int main(void) {
  for (int row = 0; row < 2000; row++)
    for (int b = 0; b < 50; b++) {
      if ()" + restart + R"() sum[b] = 0;
      sum[b] += 1.1 + (row + b) % 3;
    }
  printf("%g\n", sum[7]);
})");
    return hazards.at(0).concern;
  };
  EXPECT_EQ(concern("row == 0"), Concern::likely);
  EXPECT_EQ(concern("row % 200 == 0"), Concern::possible);
}

TEST(Markers, ThatWereNeverStoredCountAsUnrunCode) {
  const std::vector<Hazard> hazards = hazards_of(HazardKind::overflow, R"(#include <stdio.h>
static double u[30];
int main(int argc, char **argv) {
  for (int i = 0; i < 30; i++) u[i] = 1e8 * (i + 1.5);
  if (argc > 1) u[3] = 1e30;
  printf("%g\n", u[3] * u[3]);
  for (int i = 0; i < 30; i++) printf("%g\n", u[i] * 1e20);
})");
  EXPECT_THAT(hazards,
              UnorderedElementsAre(testing::Field(&Hazard::unrun, true), testing::Field(&Hazard::unrun, false)));
}

const std::string ledger = R"(#include <stdio.h>
static double u[100], r[100];
static double total(void) {
  double sum = 0;
  for (int i = 0; i < 100; i++) sum += u[i];
  return sum;
}
int main(void) {
  double rate = 0.25, before = total(), worst = 0, mean = 0;
  for (int i = 1; i < 100; i++) u[i] = rate * u[i - 1] + 1;
  double after = total();
  printf("change %g\n", after - before);
  for (int i = 1; i < 100; i++) {
    double defect = r[i] - rate * u[i];
    worst = defect > worst ? defect : worst;
    mean += u[i] / 100;
  }
  printf("defect %g\n", worst);
  if (!u[3]) return 1;

  printf("mean %g\n", mean);
})";

Names instruments_of(const TestProgram &program, const std::vector<std::string> &bounded) {
  Part all;
  for (const Hazard &hazard : find_instruments(program.model, program.sources, bounded)) all.merge(hazard.part);
  return names_in(program.model, all);
}

TEST(Instruments, ReachFromTheBoundedValueToTheBuffers) {
  const TestProgram program({{"main.c", ledger}}, {});
  EXPECT_THAT(instruments_of(program, {}), UnorderedElementsAre("sum", "return", "before", "after"));
  EXPECT_THAT(instruments_of(program, {"defect"}),
              UnorderedElementsAre("sum", "return", "before", "after", "defect", "worst"));
  EXPECT_THAT(instruments_of(program, {""}), IsSupersetOf({"defect", "worst", "mean"}));
}

/// `cube` is one statement of a loop that narrows well without it. All of the loop computes `cosine`.
const std::string costly = R"(#include <math.h>
#include <stdio.h>
#include <stdlib.h>
static double x[4000], y[4000];
int main(int argc, char **argv) {
  double size = atof("1e10"), spare = 0.1;
  for (int i = 0; i < 4000; i++) x[i] = 1.5 + i % 9;
  for (int pass = 0; pass < 50; pass++) {
    double side = size * (pass + 1);
    double cube = cbrt(side * side * side);
    for (int i = 0; i < 4000; i++) y[i] = sqrt(x[i] / (1 + x[i])) / sqrt(1 + 1 / x[i] / cube);
  }
  double cosine = y[8];
  printf("%g\n", acos(cosine));
  if (argc > 1) printf("%g\n", y[1] * y[2] * spare);
})";

struct Safeguards : testing::Test {
  TestProgram program{{{"main.c", costly}}, {}};
  const Model &model = program.model;
  Weights weights = profile(program);
  Hardware hardware = load_hardware("cpu");
  std::vector<bool> unpinned = std::vector<bool>(model.units.size());
  std::vector<Hazard> hazards;
  Vector vector;

  /// The kinds of risk that are left when all else narrows.
  std::vector<std::string_view> risks() {
    for (LoopWeight &loop : weights.loops) loop.vectorized = true;
    hazards = find_hazards(model, weights);
    choose_safeguards({model, weights, hardware}, 1.03, unpinned, hazards);
    vector = uniform_vector(model, Format::fp32);
    keep_wide(model, kept_part(hazards), vector);
    std::vector<std::string_view> kinds;
    for (const ExposedCause &cause : find_exposed_causes(model, hazards, vector))
      kinds.push_back(to_string(cause.worst->kind));
    return kinds;
  }
};

TEST_F(Safeguards, KeepWhatIsCheapAndReportWhatIsNot) {
  // The branch that did not run reads `y` too, which has most of the time.
  EXPECT_THAT(risks(), testing::ElementsAre("domain", "untested"));
  EXPECT_THAT(program.patch(vector),
              AllOf(HasSubstr("+static float x[4000]"), HasSubstr("cbrt((double)side * side * side)"),
                    Not(HasSubstr("float spare"))));
}

TEST_F(Safeguards, GiveWayToUnpin) {
  unpinned.assign(unpinned.size(), true);
  EXPECT_THAT(risks(), testing::Contains("overflow"));
  EXPECT_THAT(kept_part(hazards).operations, IsEmpty());
}

TEST_F(Safeguards, ListUntestedCodeAsOneRisk) {
  hazards = find_hazards(model, weights);
  const std::vector<ExposedCause> causes = find_exposed_causes(model, hazards, uniform_vector(model, Format::fp32));
  ASSERT_EQ(causes.size(), 3);
  EXPECT_EQ(causes.back().worst->kind, HazardKind::untested);
  EXPECT_EQ(causes.back().variables.size(), 2);
}

TEST(UntestedCalls, KeepTheFunctionsAsTheyWere) {
  const TestProgram program({{"main.c", R"(#include <stdio.h>
static double half(double x) { return 0.5 * x; }
static double decay(double x) { return half(x) / (1.1 + x); }
int main(int argc, char **argv) {
  printf("%g\n", decay(argc));
  if (argc > 1) {
    double near = decay(argc + 1e-9);
    printf("%g\n", near);
  }
})"}},
                            {});
  Part untested;
  for (const Hazard &hazard : find_hazards(program.model, profile(program))) untested.merge(hazard.part);
  Vector vector = uniform_vector(program.model, Format::fp32);
  keep_wide(program.model, untested, vector);
  EXPECT_THAT(program.patch(vector),
              AllOf(HasSubstr("+static float decay_fp32(float x) { return half_fp32(x) / (1.1f + x); }"),
                    HasSubstr("\n static double half(double x)"), HasSubstr("\n static double decay(double x)"),
                    HasSubstr("decay_fp32(argc))"), HasSubstr("\n     double near = decay(argc + 1e-9);")));
}

} // namespace
} // namespace mixtune
