// The statistics behind a claimed gain, and the store of trials. Times here are made up, never measured.
#include "tests/tool/user_folder.h"
#include "tool/commands/tune/error_growth.h"
#include "tool/measure/confirm/neighbours.h"
#include "tool/measure/timing/statistics.h"
#include "tool/measure/trial_store.h"

#include <numeric>
#include <sstream>

namespace mixtune {
namespace {

using testing::HasSubstr;

TEST(Statistics, TheIntervalMatchesTheSignTestsTable) {
  for (const auto &[count, rank] : {std::pair{6, 1}, {9, 2}, {17, 5}, {30, 10}, {51, 19}}) {
    std::vector<double> values(count);
    std::iota(values.rbegin(), values.rend(), 1);
    const Interval interval = sign_test_interval(values);
    EXPECT_EQ(interval.low, rank);
    EXPECT_EQ(interval.high, count + 1 - rank);
    EXPECT_EQ(interval.median, (count + 1) / 2.0);
  }
}

TEST(Statistics, ThePassRateBoundMatchesItsClosedForm) {
  EXPECT_NEAR(lowest_pass_rate(30, 30), std::pow(0.05, 1.0 / 30), 1e-9);
  EXPECT_EQ(lowest_pass_rate(0, 30), 0);
}

TEST(Noise, ReachesRealNumbersOnly) {
  std::mt19937_64 random(1);
  std::istringstream words(add_noise("12 x1.5 1.2.3 -2.0 1D+2\r\n", 0.01, random));
  std::string count, name, version;
  double negative = 0;
  double fortran = 0;
  words >> count >> name >> version >> negative >> fortran;
  EXPECT_EQ(count + name + version, "12x1.51.2.3");
  EXPECT_NEAR(negative, -2, 0.02);
  EXPECT_NE(negative, -2);
  EXPECT_NEAR(fortran, 100, 1);
  EXPECT_THAT(words.str(), testing::EndsWith("\r\n"));
}

using Store = UserFolder;

TEST_F(Store, KeepsTrialsBetweenRuns) {
  TrialStore(top).save("key", {.trial = {.status = TrialStatus::inaccurate, .error = INFINITY, .cost = 0.5},
                               .failure = "it's; DROP TABLE trials",
                               .comparisons = {{.passed = false, .error = 2}},
                               .fingerprint = "abc"});
  const TrialStore store(top);
  EXPECT_FALSE(store.find("other"));
  const std::optional<StoredTrial> found = store.find("key");
  ASSERT_TRUE(found);
  EXPECT_EQ(found->trial.status, TrialStatus::inaccurate);
  EXPECT_EQ(found->trial.error, INFINITY);
  EXPECT_EQ(found->trial.cost, 0.5);
  EXPECT_EQ(found->failure, "it's; DROP TABLE trials");
  EXPECT_EQ(found->comparisons.at(0).error, 2);
}

TEST_F(Store, ListsASearchsProgramsUntilItFinishes) {
  TrialStore store(top);
  for (const char *program : {"a", "b", "a"}) store.add_to_search("search", program);
  EXPECT_THAT(store.programs_of_search("search"), testing::UnorderedElementsAre("a", "b"));
  store.finish_search("search");
  EXPECT_THAT(store.programs_of_search("search"), testing::IsEmpty());
  EXPECT_EQ(store.remember("seconds", 1.5), 1.5);
  EXPECT_EQ(store.remember("seconds", 2.5), 1.5);
}

TEST_F(Store, AdmitsOneRunAtATime) {
  const TrialStore first(top);
  EXPECT_THAT(error_of([&] { return TrialStore(top); }), HasSubstr("another mixtune is running"));
}

TEST_F(Store, RefusesDamageAndLaterFormats) {
  {
    const TrialStore store(top);
  }
  std::string bytes = read_file(top / "trials.sqlite");
  constexpr std::size_t last_byte_of_user_version = 63;
  bytes[last_byte_of_user_version] = 2;
  write("trials.sqlite", bytes);
  EXPECT_THAT(error_of([&] { return TrialStore(top); }), HasSubstr("of format 2, from a newer mixtune"));
  write("trials.sqlite", std::string(4096, 'x'));
  EXPECT_THAT(error_of([&] { return TrialStore(top); }), HasSubstr("damaged"));
}

TEST(ErrorGrowth, IsExtrapolatedInTheOneNumberThatDiffers) {
  const std::vector<SizedInput> by_flag{{{.args = {"7"}, .flags = {"-DN=100"}}, 1, 0.01},
                                        {{.args = {"7"}, .flags = {"-DN=400"}}, 1, 0.16}};
  const ErrorGrowth growth = fit_error_growth(by_flag).value();
  EXPECT_EQ(growth.measure, "-DN");
  EXPECT_NEAR(growth.exponent, 2, 1e-9);
  EXPECT_NEAR(growth.limit.value(), 1000, 1e-6);

  const std::vector<SizedInput> by_time{{{.args = {"a.dat"}}, 1, 0.2}, {{.args = {"b.dat"}}, 8, 0.1}};
  EXPECT_EQ(fit_error_growth(by_time).value().largest, 8);
  EXPECT_FALSE(fit_error_growth(by_time).value().limit);
  EXPECT_FALSE(fit_error_growth(std::vector<SizedInput>{{{.args = {"0.1"}}, 1, 0.01}, {{.args = {"0.5"}}, 1.1, 0.5}}));
}

TEST(BoundedLabels, AreThePlainWordsOfAPattern) {
  EXPECT_EQ(bounded_labels({{.pattern = R"((?m)^d_mass:\s+([-+0-9.e]+))", .at_most = 1},
                            {.pattern = "energy (.*)", .rel = 1},
                            {.pattern = "(?:drift|defect) (.*)", .at_most = 1}}),
            (std::vector<std::string>{"d_mass", ""}));
}

} // namespace
} // namespace mixtune
