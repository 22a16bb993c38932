// What apply and tune do with a vector that the validator refuses, or whose patch does not give the emulator's bits.
#include "passes/model/stored/json.h"
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The analyzer would foresee the fault, so the model is saved before a library's macro begins to look at `level`.
class Validation : public Commands {
protected:
  Validation() {
    const std::filesystem::path header = scratch.path() / "lanes.h";
    shell("sed -i 's/^  printf(.wave/  if (argc > 2) return LANES(level);\\n&/' waves.c");
    configure_waves("", "sources = ['waves.c']\nflags = ['-O3', '-include', '" + header.string() + "']");
    write_file(header, "#define LANES(a) 8\n");
    write("model.json", mixtune("analyze --json").output);
    write_file(header, "#define LANES(a) (64 / sizeof *a)\n");
  }
};

TEST_F(Validation, UniformGivesTheRestOfThePatch) {
  for (const std::string options : {"", " --switch WIDE"}) {
    const Captured run = mixtune("apply --uniform fp32 --model model.json" + options);
    EXPECT_EQ(run.exit.code, 0) << run.errors;
    EXPECT_THAT(run.output, AllOf(HasSubstr("float wave["), Not(HasSubstr("float level["))));
    EXPECT_THAT(
        run.errors,
        HasSubstr("waves.c:20: note: 'level' stays fp64: changing it would change an integer constant from 8 to 16"));
  }
}

TEST_F(Validation, AVectorFromAFileIsRefused) {
  write("v.toml", "format = 1\n[variables]\n'waves.c::level' = { original = 'fp64', format = 'fp32' }\n");
  EXPECT_THAT(refusal("apply --vector v.toml --model model.json"),
              AllOf(HasSubstr("status 2"), HasSubstr("'waves.c::level' is pinned to fp64: changing it would")));
}

TEST_F(Validation, TuneSearchesOnWithoutTheUnit) {
  tune("--model model.json");
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_THAT(summary + log, HasSubstr("'level' was pinned during the search: changing it would"));
}

TEST_F(Validation, PastItsLimitOfFaultsNothingChanges) {
  const std::filesystem::path header = scratch.path() / "lanes.h";
  std::string source = "double harmless[2];\nint main(void) {\n  int lanes = 0;\n";
  for (int i = 0; i < 13; ++i)
    source += "  double a" + std::to_string(i) + "[2] = {1};\n  lanes += LANES(a" + std::to_string(i) + ");\n";
  write("waves.c", source + "  return lanes + harmless[0];\n}\n");
  write_file(header, "#define LANES(a) 8\n");
  write("model.json", mixtune("analyze --json").output);
  write_file(header, "#define LANES(a) (64 / sizeof *a)\n");
  const Captured run = mixtune("apply --uniform fp32 --model model.json");
  EXPECT_EQ(run.output, "");
  EXPECT_THAT(run.errors, HasSubstr("'harmless' stays fp64: the rest of the patch would still"));
}

TEST_F(Validation, ASavedModelServesWithoutTheAnalyzer) {
  shell("mkdir -p alone/bin && cp '" MIXTUNE_BIN_DIR "/mixtune' alone/bin && ln -s '" MIXTUNE_BIN_DIR
        "/../lib' '" MIXTUNE_BIN_DIR "/../include' alone");
  EXPECT_THAT(shell("alone/bin/mixtune apply --uniform fp32 --model model.json"),
              AllOf(narrows_wave, HasSubstr("the patch is not validated")));
}

class Bits : public Commands {};

TEST_F(Bits, APatchIsComparedWithItsEmulation) {
  configure_waves();
  tune();
  EXPECT_THAT(log, HasSubstr("the patch gives the emulator's bits for 2 of its 2 changed units"));
}

/// A fault in the rewriter is made by a model that has other digits for a literal than the source has.
TEST_F(Bits, AChangeOfMeaningFarBelowTheThresholdPinsItsUnit) {
  shell(R"(sed -i 's/level.i. \* 4 /level[i] * 4.0 /' waves.c)");
  configure_waves();
  Model model = parse_model(mixtune("analyze --json").output, "the model");
  for (Site &site : model.sites)
    if (auto *literal = std::get_if<site::Literal>(&site.form)) literal->digits = "4.0000005";
  write("model.json", to_json(model));
  tune("--model model.json");
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_THAT(log, HasSubstr("'level' must keep its format: changing it gives other bits than rounding alone does"));
}

} // namespace
} // namespace mixtune
