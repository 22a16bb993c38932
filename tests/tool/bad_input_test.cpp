// What users get wrong, and programs that misbehave.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Commands, BadUsageIsStatusTwo) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"tun", "did you mean 'tune'?"},
      {"tune", "there is no mixtune.toml here"},
      {"tune --config other.toml", "other.toml: error: cannot read"},
      {"tune missing.c --rel 1e-6", "there is no source file 'missing.c'"},
      {"tune waves.c", "no error threshold"},
      {"tune waves.c --rel 1e-6 --args '< in.txt'", "'stdin'"},
      {"tune waves.c --rel 1e-6 --args 400 2.0", "arguments go in quotes"},
      {"tune waves.c --rel 1e6", "did you mean 1e-6?"},
      {"init --command true --rel 1e6", "did you mean 1e-6?"},
      {"tune waves.c --rell=1e-6", "unknown option '--rell'; did you mean '--rel'?"},
      {"check precision.toml", "a precision vector with --vector"},
      {"tune waves.c --rel 1e-6 --seed -1", "--seed"},
      {"tune waves.c --rel small", "--rel"},
      {"tune waves.c --rel 1e-6 -O3", "flags go after '--'"},
      {"tune waves.c --rel 1e-6 --jobs 0", "--jobs"},
      {"tune waves.c --rel 1e-6 --strategy delt", "did you mean 'delta'?"},
      {"tune waves.c --rel 1e-6 --formats fp64,fp16", "add fp32"},
      {"tune waves.c --rel 1e-6 --objective energy", "unknown objective 'energy'"},
      {"tune waves.c --rel 1e-6 --max-slowdown 0.5", "must be at least 1"},
      {"tune waves.c --rel 1e-6 --executor pbs", "choose local or slurm"},
      {"tune waves.c --rel 1e-6 --out waves.c/out", "cannot make this folder"},
      {"apply waves.c", "either --vector FILE or --uniform FORMAT"},
      {"apply waves.c --uniform fp32 > /dev/full", "cannot write to standard output"}};
  for (const auto &[arguments, message] : cases)
    EXPECT_THAT(refusal(arguments), AllOf(testing::StartsWith("status 2"), HasSubstr(message))) << arguments;
}

TEST_F(Commands, AnOriginalThatGivesNoResultIsStatusThree) {
  const std::vector<std::pair<std::string, std::string>> cases{{"return missing;", "bad.c:5"},
                                                               {"abort();", "crashed"},
                                                               {"for (;;) pause();", "was stopped after"},
                                                               {"puts(\"done\");", "number"},
                                                               {"printf(\"result %d.5\\n\", getpid());", "run"}};
  write("mixtune.toml", "[build]\nsources = ['bad.c']\n[[input]]\ntimeout = 2\n[[check]]\nrel = 1e-6");
  for (const auto &[body, message] : cases) {
    write("bad.c", "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nint main(void) {\n" + body + "\n}\n");
    const std::string said = refusal("tune");
    EXPECT_THAT(said, testing::StartsWith("status 3")) << body;
    EXPECT_THAT(said.substr(said.find("error:")), AllOf(HasSubstr(message), HasSubstr("hint: "))) << body;
  }
}

TEST_F(Commands, AUnitThatBreaksTheBuildIsFoundAndPinned) {
  configure_hook("! grep -q 'float level' waves.c || { echo 'waves.c:9: error: not level'; exit 1; }");
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_THAT(summary, HasSubstr("'level' was pinned during the search"));
}

TEST_F(Commands, AMistakeInTheFileIsNamedByItsLine) {
  write("mixtune.toml", "[build]\nsources = ['waves.c']\n[[check]]\nrell = 1e-6");
  EXPECT_THAT(refusal("tune"), HasSubstr("status 2: mixtune.toml:4: error: unknown key 'rell'; did you mean 'rel'?"));
  write("mixtune.toml", "[build]\nsources = ['waves.c']\n[[input]]\nstdin = 'mesh.dat'\n[[check]]\nrel = 1e-6");
  EXPECT_THAT(refusal("tune"), HasSubstr("status 2: mixtune.toml:3: error: there is no file 'mesh.dat'"));
}

TEST_F(Commands, ASourceThatOnlyTheUsersCompilerParsesStopsWithClangsDiagnostic) {
  write("nested.c", "int main(void) {\n  int inner(void) { return 0; }\n  return inner();\n}\n");
  EXPECT_THAT(refusal("analyze nested.c --compiler gcc"),
              AllOf(HasSubstr("status 3"), HasSubstr("Clang cannot parse"), HasSubstr("nested.c:2")));
}

TEST_F(Commands, WithoutAGpuTuneSaysAtOnceThatItCannotValidate) {
  const Captured run = script("cp '" MIXTUNE_SOURCE_DIR "'/examples/flow-cuda/* .; CUDA_VISIBLE_DEVICES= mixtune tune");
  EXPECT_EQ(run.exit.code, 3);
  EXPECT_THAT(run.output, testing::StartsWith("mixtune: error: this is a CUDA program and no GPU is available"));
}

class Misbehaviour : public Commands, public testing::WithParamInterface<std::pair<std::string, std::string>> {};

TEST_P(Misbehaviour, OfACandidateIsOnlyAFailedTrial) {
  std::string source = read_file(top / "waves.c");
  source.insert(source.find("  int offset"), "  if (" + is_narrow("level[0]") + ") " + GetParam().first + "\n");
  write("waves.c", source);
  configure_waves();
  const std::string before = snapshot();
  EXPECT_EQ(tune()["outcome"], "tuned");
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_THAT(log, HasSubstr("fails: it " + GetParam().second));
  EXPECT_EQ(snapshot(), before);
}

INSTANTIATE_TEST_SUITE_P(Kinds, Misbehaviour,
                         testing::Values(std::pair("abort();", "crashed"),
                                         std::pair("for (;;) {}", "was stopped after"),
                                         std::pair(R"(for (;;) printf("%9999d", 1);)", "was stopped")),
                         [](const auto &each) { return (std::array{"Crash", "Loop", "Flood"}).at(each.index); });

} // namespace
} // namespace mixtune
