// The parts of `mixtune check` that need no compiler.
#include "ga/widen/culprits.h"
#include "tests/tool/report/sample_outcome.h"
#include "tests/tool/user_folder.h"
#include "tool/commands/check/findings.h"
#include "tool/commands/check/record.h"

#include <nlohmann/json.hpp>

namespace mixtune {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<int> culprits_among(int count, const std::vector<int> &guilty, int max_trials, int &trials) {
  const PassesWith passes = [&](const std::vector<UnitId> &widened) {
    ++trials;
    return std::ranges::all_of(guilty, [&](int unit) { return std::ranges::count(widened, UnitId(unit)) == 1; });
  };
  const std::vector<UnitId> culprits = find_culprits(List<Unit>(count).ids(), passes, max_trials);
  return {culprits.begin(), culprits.end()};
}

TEST(Blame, FindsEveryPairExactly) {
  int trials = 0;
  for (int first = 0; first < 9; ++first)
    for (int second = first + 1; second < 9; ++second)
      EXPECT_THAT(culprits_among(9, {first, second}, 40, trials), ElementsAre(first, second));
}

TEST(Blame, FindsOneOfManyInFewTrials) {
  int trials = 0;
  EXPECT_THAT(culprits_among(600, {417}, 40, trials), ElementsAre(417));
  EXPECT_LE(trials, 20);
}

TEST(Blame, StillGivesASetThatPassesWhenTrialsRunOut) {
  int trials = 0;
  EXPECT_THAT(culprits_among(600, {3, 200, 417}, 5, trials), testing::IsSupersetOf({3, 200, 417}));
  EXPECT_EQ(trials, 5);
}

using GuardFiles = UserFolder;

TEST_F(GuardFiles, UsersTextStaysText) {
  const std::string text(hostile);
  const GuardFindings findings{
      .subject = text,
      .cases = {{.arguments = text, .comparison = {.passed = false, .reason = text}, .check = {"a b#.toml", 3}}, {}},
      .culprits = {{{text, 1}, text}},
      .new_fp64 = {{{text, 2}, "{0} [link](1)"}},
      .notes = {text}};

  write("junit.xml", to_junit(findings));
  EXPECT_THAT(shell("xmllint --xpath 'string(//failure/@message)' junit.xml"), HasSubstr("=</script><img src=x"));
  EXPECT_THAT(shell("xmllint --xpath 'concat(//testsuite/@tests, count(//failure))' junit.xml"), HasSubstr("21"));

  const nlohmann::json results = nlohmann::json::parse(to_sarif(findings))["runs"][0]["results"];
  ASSERT_EQ(results.size(), 3);
  // It starts from the top of the repository, if the test runs inside one.
  EXPECT_THAT(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].get<std::string>(),
              testing::MatchesRegex("([^/].*/)?a%20b%23.toml"));
  EXPECT_EQ(results[2]["message"]["text"], R"({{0}} \[link\](1))");
  EXPECT_EQ(results[2]["level"], "warning");

  EXPECT_THAT(to_markdown(findings), Not(HasSubstr("<img")));
  EXPECT_THAT(to_text(findings), testing::AllOf(Not(HasSubstr("\x1b")), HasSubstr("FAILED: 1 of 2 comparisons")));
}

TEST_F(GuardFiles, SarifHasAllThatGitHubRequires) {
  write("src/a.c", " a\nb\n  \t\tc\n d");
  std::filesystem::create_directory(top / ".git");
  const std::filesystem::path usual = std::filesystem::current_path();
  std::filesystem::current_path(top / "src");
  const nlohmann::json run =
      nlohmann::json::parse(to_sarif({.culprits = {{{"a.c", 3}, "x"}, {{"a.c"}, "y"}}}))["runs"][0];
  std::filesystem::current_path(usual);
  for (const nlohmann::json &rule : run["tool"]["driver"]["rules"])
    for (const char *part : {"shortDescription", "fullDescription", "help"})
      EXPECT_THAT(rule.at(part).at("text").get<std::string>().size(),
                  testing::AllOf(testing::Gt(0), testing::Le(1000)));
  EXPECT_EQ(run["results"][0]["locations"][0]["physicalLocation"], nlohmann::json::parse(R"({
      "artifactLocation": {"uri": "src/a.c"},
      "region": {"startLine": 3, "startColumn": 1, "endLine": 3, "endColumn": 6}})"));
  // These are what GitHub's upload-sarif action computes for the same text.
  EXPECT_EQ(run["results"][0]["partialFingerprints"]["primaryLocationLineHash"], "180aee12dab6264:1");
  EXPECT_EQ(run["results"][1]["partialFingerprints"]["primaryLocationLineHash"], "271789c17abda88f:1");
}

TEST_F(GuardFiles, RecordSurvivesItsFile) {
  EXPECT_FALSE(read_record(top));
  write_record({{{1, 2, "'a' \"b\"", 1.5e-8}, {0, 0, "", 0}}, {"a.c::f::x"}}, top);
  const Record record = *read_record(top);
  EXPECT_EQ(record.errors.at(0).arguments, "'a' \"b\"");
  EXPECT_EQ(record.errors[0].error, 1.5e-8);
  EXPECT_THAT(record.wide_statements, ElementsAre("a.c::f::x"));
  write("record.toml", "format = 1\n<<<<<<< HEAD\n");
  EXPECT_THAT(error_of([&] { read_record(top); }), HasSubstr("record.toml:2"));
}

} // namespace
} // namespace mixtune
