// The commands, when all goes well.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Commands, TuneHandsBackAPatchThatAppliesAndTouchesNothingElse) {
  configure_waves("[[input]]\nargs = ['1']\nholdout = true");
  const std::string before = snapshot();
  const json report = tune();
  EXPECT_EQ(snapshot(), before);
  EXPECT_TRUE(fs::is_empty(temporary.path()));
  EXPECT_EQ(report["outcome"], "tuned");
  EXPECT_DOUBLE_EQ(report["speedup"]["median"], 2);
  EXPECT_EQ(report["checks"].at(1)["holdout"], true);
  EXPECT_THAT(patch, AllOf(narrows_wave, narrows_level));
  EXPECT_THAT(summary, HasSubstr("git apply mixtune-out/tuned.patch"));
  EXPECT_THAT(log, AllOf(HasSubstr("the cost model predicts"), Not(HasSubstr("at most")),
                         Not(HasSubstr("in place of a profile"))));
  EXPECT_EQ(mixtune("apply --vector mixtune-out/precision.toml").output, patch);
  EXPECT_THAT(shell("git apply mixtune-out/tuned.patch && cc waves.c && ./a.out 0"), HasSubstr("time 0.000008"));
}

TEST_F(Commands, AHeldOutInputThatFailsTheFinalistsJoinsTheSearch) {
  configure_waves("[[input]]\nargs = ['1000000']\nholdout = true");
  const json report = tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_EQ(report["checks"].at(1)["holdout"], false);
  EXPECT_THAT(log, HasSubstr("no longer held out"));
}

TEST_F(Commands, NeighboursThatFailJoinTheSearch) {
  configure_waves("[confidence]\nsamples = 5\nargs = [[900000, 1000000]]");
  const json report = tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_EQ(report["neighbours"]["passed"], 5);
}

TEST_F(Commands, AGeneratorCanMakeTheNeighbours) {
  write("make-input", "echo $(($1 % 3))");
  configure_waves("[confidence]\nsamples = 3\ngenerator = 'sh make-input {seed}'");
  EXPECT_EQ(tune()["neighbours"]["passed"], 3);
}

TEST_F(Commands, APatchThatCannotBeProfiledIsKeptAndTheCauseIsGiven) {
  shell(R"(sed -i 's/^  int offset.*/&\n#ifdef __clang__\n  if ()" + is_narrow("wave[0]") +
        R"() abort();\n#endif/' waves.c)");
  configure_waves();
  EXPECT_EQ(tune()["outcome"], "tuned");
  EXPECT_THAT(summary, HasSubstr("not compared with the original's, because the profiled program crashed"));
  EXPECT_THAT(log, HasSubstr("not compared with the emulator, because Clang takes other #if branches"));
}

TEST_F(Commands, ResultsInAFileNeverPassForChecked) {
  shell(R"(sed -i 's/printf("\(wave\|level\)/fprintf(out, "\1/' waves.c)");
  shell(R"(sed -i 's/^  int offset.*/&\n  puts("size 2048");\n  FILE *out = fopen("u.txt", "w");/' waves.c)");
  configure_waves();
  EXPECT_GT(tune()["checks"].at(0)["error"], 0);
  EXPECT_THAT(summary, testing::StartsWith("tuned: "));

  EXPECT_EQ(tune("--result stdout")["unchecked"], json::array({"u.txt"}));
  EXPECT_THAT(summary, AllOf(testing::StartsWith("tuned, but u.txt is NOT CHECKED: "), HasSubstr("changes no digit")));
  EXPECT_THAT(mixtune("check --vector mixtune-out/precision.toml --result stdout").output,
              HasSubstr("passed, but u.txt is NOT CHECKED"));

  EXPECT_GT(tune("--result stdout --result u.txt")["checks"].at(1)["error"], 0);
  EXPECT_THAT(summary, AllOf(testing::StartsWith("tuned: "), Not(HasSubstr("changes no digit"))));

  shell(R"(sed -i 's/^  FILE .out.*/&\n  fputc(0, out);/' waves.c)");
  fs::remove_all(top / "mixtune-out");
  EXPECT_THAT(refusal("tune"), AllOf(HasSubstr("status 3"), HasSubstr("may change u.txt")));
  EXPECT_FALSE(fs::exists(top / "mixtune-out/tuned.patch"));
}

TEST_F(Commands, AGainBelowTheMinimumIsNotClaimed) {
  configure_waves("[search]\nmin_gain = 2.5");
  const json report = tune();
  EXPECT_EQ(report["outcome"], "unchanged");
  EXPECT_EQ(report["speedup"]["median"], 1);
  EXPECT_EQ(patch, "");
}

TEST_F(Commands, AThresholdThatFloatCannotMeetEndsUnchanged) {
  configure_waves();
  EXPECT_EQ(tune("--rel 1e-11")["outcome"], "unchanged");
  EXPECT_THAT(summary, testing::StartsWith("unchanged: "));
}

TEST_F(Commands, KeepPinsWhatItNames) {
  configure_waves("[search]\nkeep = ['*::level']");
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  configure_waves("[search]\nkeep = ['*::levl']");
  EXPECT_THAT(refusal("tune"), AllOf(HasSubstr("status 2"), HasSubstr("did you mean '*::level'?")));
}

TEST_F(Commands, ASavedModelServesUntilTheSourceOrTheFlagsChange) {
  configure_waves();
  write("model.json", mixtune("analyze --json").output);
  EXPECT_FALSE(json::parse(read_file(top / "model.json"))["groups"].empty());
  EXPECT_EQ(tune("--model model.json")["outcome"], "tuned");
  EXPECT_THAT(refusal("apply --uniform fp32 --model model.json waves.c -- -DOTHER"), HasSubstr("another build"));
  shell("echo >> waves.c");
  EXPECT_THAT(refusal("tune --model model.json"), HasSubstr("waves.c: error: has changed"));
}

TEST_F(Commands, TuneWorksThroughAMakefile) {
  write("Makefile", "CFLAGS = -O3\nwaves: waves.o\n");
  configure_waves("", "command = 'make'\nprogram = 'waves'");
  const std::string before = snapshot();
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, narrows_level));
  EXPECT_THAT(log, Not(HasSubstr("in place of a profile")));
  EXPECT_EQ(snapshot(), before);
}

TEST_F(Commands, FlagsThatOnlyGccKnowsAndGeneratedHeadersDoNotStopTheSearch) {
  shell("sed -i 's/^static double level.*/#include \"made.h\"/' waves.c");
  write("Makefile", "CC = gcc\nCFLAGS = -O3 -fno-tree-pre -fipa-pta --param max-unroll-times=2 -Wlogical-op -Werror\n"
                    "waves: waves.o\nwaves.o: made.h\nmade.h:\n\techo 'static double level[size];' > $@\n");
  configure_waves("", "command = 'make'\nprogram = 'waves'");
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(HasSubstr("b/made.h"))));
  EXPECT_THAT(log, AllOf(Not(HasSubstr("in place of a profile")), Not(HasSubstr("does not build"))));
}

// Nothing is launched, so a script can stand for the listing of cards.
TEST_F(Commands, HostCodeInACudaFileIsTunedThroughNvccFromASavedModel) {
  if (!run_process({.arguments = {"nvcc", "--version"}}).succeeded()) GTEST_SKIP() << "nvcc is not in PATH";
  write("tools/nvidia-smi", "#!/bin/sh\necho some card\n");
  shell("chmod +x tools/nvidia-smi; mv waves.c waves.cu");
  configure_waves("[search]\nmax_candidates = 1", "sources = ['waves.cu']");
  const Captured run = script(R"(mixtune analyze --json > model.json
      unset CUDA_VISIBLE_DEVICES; PATH="$PWD/tools:$PATH" mixtune tune --model model.json)");
  ASSERT_TRUE(run.exit.succeeded()) << run.output;
  EXPECT_EQ(read_results()["search"]["hardware"], "a100");
  EXPECT_THAT(patch, AllOf(narrows_wave, narrows_level));
}

TEST_F(Commands, InitWritesAConfigurationThatWorks) {
  EXPECT_EQ(mixtune("init --args 0 --rel 1e-4").exit.code, 0);
  EXPECT_THAT(read_file(top / "mixtune.toml"), HasSubstr(R"(sources = ["waves.c"])"));
  EXPECT_THAT(mixtune("analyze").output, HasSubstr("waves.c::wave"));
  EXPECT_THAT(refusal("init"), HasSubstr("exists already"));

  fs::remove(top / "mixtune.toml");
  write("Makefile", "waves: waves.o\n");
  EXPECT_EQ(mixtune("init").exit.code, 0);
  EXPECT_THAT(read_file(top / "mixtune.toml"), HasSubstr(R"(program = "waves")"));
  EXPECT_THAT(mixtune("analyze --dot").output, AllOf(HasSubstr("digraph"), HasSubstr("waves.c::level")));
  EXPECT_FALSE(fs::exists(top / "waves"));
}

TEST_F(Commands, InitWritesACheckForEachResult) {
  EXPECT_EQ(mixtune("init --result stdout --result u.csv waves.c").exit.code, 0);
  const Config config = load_config({.file = top / "mixtune.toml"});
  EXPECT_EQ(config.checks.at(1).source, "u.csv");
  EXPECT_EQ(config.checks[1].rel, 1e-6);
}

TEST_F(Commands, HelpIsAlsoACommand) { EXPECT_THAT(mixtune("help check").output, HasSubstr("--sarif")); }

TEST_F(Commands, ApplyChangesTheSourcesOnlyWhenAsked) {
  EXPECT_THAT(mixtune("apply --uniform fp32 waves.c").output, narrows_wave);
  EXPECT_THAT(read_file(top / "waves.c"), HasSubstr("static double wave"));
  EXPECT_EQ(mixtune("apply --uniform fp32 --in-place waves.c").exit.code, 0);
  EXPECT_THAT(read_file(top / "waves.c"), HasSubstr("static float wave"));
}

TEST_F(Commands, APatchForSourcesOutsideTheFolderStartsAboveIt) {
  write("tuning/mixtune.toml", "[build]\nsources = ['../waves.c']");
  const Captured run = mixtune("apply --uniform fp32 --config tuning/mixtune.toml");
  EXPECT_THAT(run.output, testing::StartsWith("--- a/waves.c\n"));
  EXPECT_THAT(run.errors, HasSubstr("paths start from " + top.string()));
}

TEST_F(Commands, TuneNeedsNoConfigurationFile) {
  shell("sed -i '/\"time/d' waves.c");
  const json report = tune("waves.c --rel 1e-4 --args 0 --max-candidates 1 -- -O3");
  EXPECT_EQ(report["search"]["executed"], 1);
  EXPECT_EQ(report["checks"].at(0)["threshold"], 1e-4);
  EXPECT_THAT(log, HasSubstr("trial 0 passes"));
}

TEST_F(Commands, ATerminalGetsOneLiveLineAndALogGetsPlainOnes) {
  configure_waves();
  const std::string screen = script("TERM=xterm script --quiet --command 'mixtune tune' /dev/null").output;
  EXPECT_THAT(screen, testing::ContainsRegex("\r\033.K.[0-9:]+. searching: 1 candidate, best so far 2.00x, at most"));
  EXPECT_THAT(screen, HasSubstr("\r\033[Ktuned"));
  tune();
  EXPECT_THAT(log, AllOf(HasSubstr("] searching\n"), Not(HasSubstr("\r"))));
}

TEST_F(Commands, TheProductionInputRunsOnlyForAFinalistAndGivesTheSpeedup) {
  write("scale", R"(echo "$2" >> "$MARKS/runs"; "$@" | sed 's/time 0.000008/time 0.000004/')");
  configure_launcher(R"(echo "$2" >> "$MARKS/runs")",
                     "[[input]]\nargs = ['1']\nproduction = true\nlauncher = ['sh', 'scale']");
  EXPECT_DOUBLE_EQ(tune()["speedup"]["median"], 4);
  // The last runs on the small input are those under the sanitizers and the profiler.
  EXPECT_EQ(shell("uniq ../runs | xargs"), "0 1 0\n");
  EXPECT_EQ(shell("head -n 6 ../runs | uniq"), "0\n");
}

TEST_F(Commands, AnInaccurateCandidateIsNotTimed) {
  configure_launcher("! { " + is_candidate + R"(; } || echo >> "$MARKS/runs")");
  const json report = tune("--rel 1e-11 --max-candidates 1");
  EXPECT_EQ(report["search"]["executed"], 1);
  EXPECT_EQ(read_file(scratch.path() / "runs"), "\n");
}

TEST_F(Commands, CandidatesWithTheSameMachineCodeRunOnce) {
  shell("sed -i 's/^static double level.*/&\\nstatic double unused[size];/; s/^  int offset.*/&\\n"
        "  for (int i = 0; i < size; i++) unused[i] = i * 0.5;/' waves.c");
  configure_waves("[search]\nonly = ['*::unused', '*::wave']\nstrategy = 'exhaustive'");
  EXPECT_EQ(tune()["search"]["executed"], 1);
  EXPECT_THAT(log, HasSubstr("(no new program) passes"));
}

TEST_F(Commands, AProgramWithNothingToGainIsToldSoAtOnce) {
  write("count.c", "#include <stdio.h>\nint main(void) {\n  volatile unsigned long sum = 0;\n"
                   "  for (int i = 0; i < 20000000; i++) sum += i;\n  double half = sum * 0.5;\n"
                   "  printf(\"%.9e\\n\", half);\n}\n");
  const json report = tune("count.c --rel 1e-4 -- -O2");
  EXPECT_THAT(log, HasSubstr("predicts 1.00x"));
  EXPECT_EQ(report["outcome"], "unchanged");
  EXPECT_LE(report["search"]["executed"], 1);
}

TEST_F(Commands, NoiseOnAFileCanMakeTheNeighbours) {
  write("offset.txt", "1.5\n");
  configure_launcher(R"(cat offset.txt >> "$MARKS/seen")",
                     "[confidence]\nsamples = 4\nfiles = ['offset.txt']\nnoise = 0.1");
  const json report = tune();
  EXPECT_EQ(report["neighbours"]["passed"], 4);
  EXPECT_EQ(shell("sort -u ../seen | awk '$1 > 1.34 && $1 < 1.66' | wc -l; cat offset.txt"), "5\n1.5\n");
}

} // namespace
} // namespace mixtune
