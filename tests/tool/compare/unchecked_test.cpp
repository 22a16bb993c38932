// Files that a program writes and no check reads.
#include "tests/tool/compare/results.h"
#include "tool/results/select/unchecked.h"

namespace mixtune {
namespace {

class Unchecked : public Results {
protected:
  RunFiles run_that_writes(const std::map<std::string, std::string> &files) {
    RunFiles done = run("size 100");
    for (const auto &[name, text] : files) {
      std::filesystem::create_directories((done.folder / name).parent_path());
      write_file(done.folder / name, text);
      done.written.push_back(name);
    }
    return done;
  }

  std::string verdict(const Check &check, const std::string &original, const std::string &candidate) {
    const Reference reference({&check, 1}, std::vector(2, run_that_writes({{"u.dat", original}})), {});
    const RunFiles run = run_that_writes({{"u.dat", candidate}});
    if (!reference.compare(run)[0].passed) return "fails";
    return reference.unseen_change(run, false).source.empty() ? "passes" : "unknown";
  }
};

TEST_F(Unchecked, AreTheFilesThatNoSourceCovers) {
  const RunFiles files = run_that_writes(
      {{"a.csv", "1"}, {"b.csv", "1"}, {"empty", ""}, {"frames/0.vtk", "1"}, {"mixtune-nanoseconds.txt", "1"}});
  EXPECT_EQ(list_files(unchecked_files({&tight, 1}, files)), "a.csv and 2 more files");
  EXPECT_THAT(unchecked_files(std::vector<Check>{{.source = "./a.csv"}, {.source = "frames/"}}, files),
              testing::ElementsAre("b.csv"));
}

TEST_F(Unchecked, OnlyAChangeOfResultsCounts) {
  EXPECT_EQ(verdict(tight, "e 1.5", "e 1.6"), "fails");
  EXPECT_EQ(verdict(tight, "converged", "diverged"), "fails");
  EXPECT_EQ(verdict(tight, "e 1.5", "e 1.5000001"), "passes");
  EXPECT_EQ(verdict(tight, std::string("\0\1", 2), std::string("\0\2", 2)), "unknown");
  EXPECT_EQ(verdict(tight, "10:11:12 e 1.5", "10:11:13 e 1.5"), "passes");
  EXPECT_EQ(verdict({.source = "stdout", .rel = 1e-6}, "e 1.5", "e 1.6"), "passes");
  EXPECT_EQ(verdict({.rel = 1e-6, .ignore_files = {"*.dat"}}, "e 1.5", "e 1.6"), "passes");
}

TEST_F(Unchecked, AreNamedWhenNothingElseCanBeCompared) {
  const RunFiles files = run_that_writes({{"u.dat", "1.5"}});
  write_file(files.out, "done");
  const auto refusal_of = [&](const Check &check) {
    return error_of([&] { return Reference({&check, 1}, {&files, 1}, {}); });
  };
  EXPECT_THAT(refusal_of(tight), testing::HasSubstr("add --result u.dat"));
  EXPECT_THAT(refusal_of({.source = "v.dat", .rel = 0}), testing::HasSubstr("did you mean 'u.dat'?"));
}

} // namespace
} // namespace mixtune
