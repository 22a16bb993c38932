// Which numbers are stretched, where they go, and the limits of a run that may ask for anything.
#include "tests/tool/user_folder.h"
#include "tool/measure/stretch/ladders.h"
#include "tool/measure/stretch/numbers.h"

namespace mixtune {
namespace {

std::map<std::string, double> by_name(const std::vector<GivenNumber> &numbers) {
  std::map<std::string, double> values;
  for (const GivenNumber &number : numbers) values[number.name] = number.value;
  return values;
}

std::set<double> all_values(const std::vector<Ladder> &ladders) {
  std::set<double> values;
  for (const Ladder &ladder : ladders) values.insert(ladder.ahead.begin(), ladder.ahead.end());
  return values;
}

TEST(GivenNumbers, AreNoPartOfANameAPathOrAnAddress) {
  const std::vector<std::string> args{"-n30",    "--dt=1e-3", "-9999",      "mesh2.dat", "out/3",
                                      "host:80", "007",       "2020-01-01", "4,0.5"};
  const std::vector<GivenNumber> found = numbers_in_arguments(args);
  EXPECT_EQ(by_name(found), (std::map<std::string, double>{{"argument 1", 30},
                                                           {"argument 2", 1e-3},
                                                           {"argument 3", -9999},
                                                           {"argument 9, number 1", 4},
                                                           {"argument 9, number 2", 0.5}}));
  EXPECT_EQ(with_value(args[0], found[0], 3e6), "-n3000000");
  EXPECT_EQ(with_value(args[1], found[1], 1), "--dt=1.0");
}

TEST(GivenNumbers, AreFoundInSettingsAndInFlags) {
  const std::string deck = "&run ! version 2\n  x_cells=96, dt = 1.5d-2\n# steps 5\n";
  const std::vector<GivenNumber> found = numbers_in_text(deck, "in");
  EXPECT_EQ(by_name(found),
            (std::map<std::string, double>{{"in:2, number 1 (x_cells)", 96}, {"in:2, number 2 (dt)", 0.015}}));
  EXPECT_THAT(with_value(deck, found[1], 0.15), testing::HasSubstr("=96, dt = 0.15\n#"));
  EXPECT_EQ(by_name(numbers_in_flags(std::vector<std::string>{"-O3", "-D_NX=100", "-DMODE=2", "-D_XOPEN_SOURCE=700"})),
            (std::map<std::string, double>{{"-D_NX", 100}}));
}

TEST(Ladders, KeepCountsWholeAndSharesWithinOne) {
  EXPECT_EQ(all_values(whole_ladders(64)), (std::set<double>{6, 128, 640, 6400, 64000, 64e6}));
  EXPECT_EQ(all_values(whole_ladders(0)), (std::set<double>{1e3, 1e6}));
  EXPECT_EQ(*all_values(whole_ladders(1e8)).rbegin(), 1e9);
  EXPECT_EQ(*all_values(real_ladders(0.9)).rbegin(), 1);
  EXPECT_THAT(all_values(real_ladders(0.2)), testing::IsSupersetOf({0.0, 0.02, 1.0, 2.0}));
}

TEST(Ladders, RunACostlyValueOnlyWhereAFailureIsPredicted) {
  Ladder ladder{.ahead = {1e4}, .held = {{100, 1, 0.04}, {1000, 10, 0.4}}};
  EXPECT_EQ(next_value(ladder, 1000, true), 5000);
  EXPECT_EQ(next_value(ladder, 30, true), 3000);
  EXPECT_EQ(next_value(ladder, 20, true), std::nullopt);
  ladder.held[1].error = 0.04;
  EXPECT_EQ(next_value(ladder, 1000, true), std::nullopt);
  ladder.held[1].seconds = 1;
  EXPECT_EQ(next_value(ladder, 1000, true), 1e4);
}

TEST(StretchedRuns, AreStoppedForTheirProcessesAndTheirDisk) {
  const Scratch folder;
  const auto ending = [&](const std::string &script, const Limits &limits) {
    return run_process({.arguments = shell_command(script), .directory = folder.path(), .limits = limits}).ending;
  };
  EXPECT_EQ(ending("for i in $(seq 12); do sleep 20 & done; wait", {.tasks = 8}), Ending::task_limit);
  EXPECT_EQ(ending("for i in $(seq 300); do head -c 1000000 /dev/urandom > $i; sleep 0.01; done", {.disk = 4'000'000}),
            Ending::output_limit);
}

} // namespace
} // namespace mixtune
