#include "support/paths.h"
#include "support/words.h"
#include "tests/tool/user_folder.h"
#include "tool/config/config_file.h"
#include "tool/results/read/readable.h"

namespace mixtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using ConfigInFolder = UserFolder;

const std::string build_table = "[build]\nsources = [\"a.c\"]\n";

std::string parse_error(const std::string &text) {
  return error_of([&] { parse_config(text, "mixtune.toml"); });
}

TEST(ConfigFile, ReadsEveryTable) {
  const Config config = parse_config(build_table + R"(
    [[input]]
    args = ["-n", 700]
    stdin = "in.txt"
    env = { OMP_NUM_THREADS = 2 }
    launcher = ["nice"]
    timeout = "2m"
    [[input]]
    production = true
    [[check]]
    rel = 1e-6
    [time]
    pattern = 'took (\S+)'
    [search]
    keep = ["*::total"]
    budget = "1h30m"
    seed = 7
    min_gain = 1.1
    [confidence]
    args = ["-n", [500, 900], [0.5, 1]]
  )",
                                     "mixtune.toml");
  EXPECT_THAT(config.inputs[0].args, ElementsAre("-n", "700"));
  EXPECT_EQ(config.inputs[0].standard_input, "in.txt");
  EXPECT_EQ(config.inputs[0].env.at("OMP_NUM_THREADS"), "2");
  EXPECT_EQ(config.inputs[0].timeout, 120);
  EXPECT_TRUE(config.inputs[1].holdout);
  EXPECT_EQ(config.checks.at(0).rel, 1e-6);
  EXPECT_EQ(config.time_pattern, R"(took (\S+))");
  EXPECT_THAT(config.search.keep, ElementsAre("*::total"));
  EXPECT_EQ(config.search.budget, 5400);
  EXPECT_EQ(config.search.seed, 7);
  EXPECT_EQ(config.search.min_gain, 1.1);
  EXPECT_EQ(config.confidence->args[1].kind, VaryingArgument::Kind::integer);
  EXPECT_EQ(config.confidence->args[2].kind, VaryingArgument::Kind::real);
}

TEST(ConfigFile, TakesAFileSavedOnWindows) {
  const Config config = parse_config("\xEF\xBB\xBF[build]\r\nsources = [\"a.c\"]\r\n[check]\r\nrel = 1", "m.toml");
  EXPECT_THAT(config.build.sources, ElementsAre("a.c"));
  EXPECT_EQ(config.checks.at(0).rel, 1);
}

TEST(ConfigFile, NamesTheLineAndTheCauseOfEachMistake) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"flag = []", "2 mixtune.toml:3: error: unknown key 'flag'; did you mean 'flags'?"},
      {"[[inputs]]", "mixtune.toml:3: error: unknown key 'inputs'; did you mean 'input'?"},
      {"[[check]]\nrell = 1", "mixtune.toml:4: error: unknown key 'rell'; did you mean 'rel'?"},
      {"flags = \"-O3 -lm\"", "mixtune.toml:3: error: 'flags' must be a list of strings"},
      {"program = \"a\"", "'program' must go with 'command'"},
      {"command = \"make\"", "mixtune.toml:2: error: 'sources' must be left out"},
      {"[[input]]\nargs = [0.10]", "mixtune.toml:4: error: 'args' must be a list of strings"},
      {"[[input]]\nholdout = \"yes\"", "'holdout' must be true or false"},
      {"[[input]]\nholdout = true", "the first input steers the search"},
      {"[time]\npattern = \"t=\\S\"", "single quotes"},
      {"[search]\nbudget = \"ten\"", "mixtune.toml:4: error: 'ten' is not a length of time"},
      {"[search]\nbudget = \"-5s\"", "is not a length of time"},
      {"[search]\nmin_gain = 0.03", "'min_gain' must be finite and at least 1"},
      {"[search]\nmin_gain = nan", "'min_gain' must be finite"},
      {"[search]\nformats = [\"fp8\"]", "unknown format 'fp8'"},
      {"[search]\nobjective = \"speed\"", "the objectives are time, memory and model"},
      {"[confidence]\nargs = [[9, 1]]", "[low, high] ranges"},
      {"[confidence]\nsamples = 5", "lets nothing vary"},
      {"[search", "2 mixtune.toml:3: error: "}};
  for (const auto &[text, message] : cases) EXPECT_THAT(parse_error(build_table + text), HasSubstr(message)) << text;
  EXPECT_THAT(parse_error(""), HasSubstr("has no [build] table"));
  EXPECT_THAT(parse_error("[build]\ncommand = \"make\""), HasSubstr("'program' must name the executable"));
}

TEST(ConfigFile, NamesEachMistakeInACheck) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"rel = '1e-6'", "m.toml:4: error: 'rel' must be a number"},
      {"rel = -1", "at least 0"},
      {"rel = nan", "finite"},
      {"rel = 1e6", "an error larger than the result itself\nhint: did you mean 1e-6?"},
      {"quantities = { e = 5 }", "0.05 is 5%"},
      {"rel = 1\nnorm = 'L2'", "m.toml:5: error: 'norm' must be one of"},
      {"rel = 1\npattern = '('", "not a regular expression"},
      {"rel = 1\nignore = ''", "'ignore' must not be empty"},
      {"rel = 1\ndecimal = ','\nthousands = ','", "different marks"},
      {"source = 'stderr'", "no threshold"},
      {"rel = 1\ncommand = 'x {candidate}'", "takes no threshold"},
      {"rel = 1\nsource = 'a.npy'\nignore = ['x']", "binary"},
      {"quantities = { e = { rell = 1 } }", "did you mean 'rel'"},
      {"quantities = { e = 1e-3, n = 'exact', m = { abs = 1 } }", "no error"}};
  for (const auto &each : cases)
    EXPECT_THAT(error_of([&] {
                  const Check check = parse_config(build_table + "[[check]]\n" + each.first, "m.toml").checks[0];
                  validate(check);
                  require_readable(check);
                }),
                HasSubstr(each.second));
}

TEST_F(ConfigInFolder, OptionsOverrideTheFile) {
  write("a.c", "");
  write("mixtune.toml", build_table + "[[input]]\nargs = [1]\n[[check]]\nrel = 1e-3\n");
  const Config config = load_config(
      {.file = top / "mixtune.toml", .rel = 1e-6, .args = "-s 'a b'", .compiler = "clang", .budget = "90", .seed = 3});
  EXPECT_EQ(config.checks[0].rel, 1e-6);
  EXPECT_THAT(config.inputs[0].args, ElementsAre("-s", "a b"));
  EXPECT_EQ(config.build.compiler, "clang");
  EXPECT_EQ(config.search.budget, 90);
  EXPECT_EQ(config.search.seed, 3);
}

TEST_F(ConfigInFolder, RefusesOneThresholdForSeveralChecks) {
  write("a.c", "");
  write("mixtune.toml", build_table + "[[check]]\nrel = 1e-3\n[[check]]\nabs = 1\n");
  EXPECT_THAT(error_of([&] { load_config({.file = top / "mixtune.toml", .rel = 1e-6}); }),
              HasSubstr("need a single check"));
}

TEST_F(ConfigInFolder, NamesMissingFiles) {
  EXPECT_THAT(error_of([&] { return configure(build_table); }), HasSubstr(":2: error: there is no source file 'a.c'"));
  write("a.c", "");
  EXPECT_THAT(error_of([&] { return configure(build_table + "[[input]]\nstdin = \"in\""); }),
              HasSubstr(":3: error: there is no file 'in'"));
}

TEST_F(ConfigInFolder, TheRootGrowsToHoldTheSources) {
  write("src/b.cpp", "");
  write("src/a.c", "");
  const Config config = configure("[build]\nsources = [\"../src/*.c*\"]", "tuning/mixtune.toml");
  EXPECT_THAT(config.build.sources, ElementsAre("../src/a.c", "../src/b.cpp"));
  EXPECT_EQ(config.root, top);
  EXPECT_EQ(config.build.compiler, "c++");
}

TEST(Words, SurviveQuoting) {
  const std::vector<std::string> words{"plain", "", "a b", "it's", "$HOME", "\"\\"};
  EXPECT_EQ(split_words(quote_words(words)), words);
  EXPECT_THAT(error_of([] { split_words("a 'b"); }), HasSubstr("not closed"));
}

TEST(Paths, OnlyWholeNamesAreRelocated) {
  EXPECT_EQ(relocate("/a/b -I/a/b/c X=/a/b /a/bc /x/a/b -I/x/a/b", "/a/b", "/t"),
            "/t -I/t/c X=/t /a/bc /x/a/b -I/x/a/b");
}

} // namespace
} // namespace mixtune
