// A source that stands for several files.
#include "support/globs.h"
#include "tests/tool/compare/results.h"
#include "tool/results/select/unchecked.h"

namespace mixtune {
namespace {

using testing::HasSubstr;
using Files = std::map<std::string, std::string>;

class Globs : public Results {
protected:
  RunFiles writing(const Files &files) {
    RunFiles done = run("");
    for (const auto &[name, text] : files) {
      write_file(done.folder / name, text);
      done.written.push_back(name);
    }
    return done;
  }

  Comparison judged(const Check &check, const Files &original, const Files &candidate) {
    const auto runner = [](const std::string &command) {
      return CommandResult{capture({.arguments = shell_command(command)}).exit.code};
    };
    return Reference({&check, 1}, std::vector{writing(original), writing(original)}, runner)
        .compare(writing(candidate))[0];
  }

  const Check series{.source = "u_*.txt", .rel = 1e-6};
};

TEST_F(Globs, PairFilesByTheirOrder) {
  const Files original{{"u_9.txt", "1.5"}, {"u_10.txt", "2.5"}};
  EXPECT_TRUE(judged(series, original, {{"u_11.txt", "1.5"}, {"u_12.txt", "2.5"}, {"other", "0"}}).passed);
  EXPECT_THAT(judged(series, original, {{"u_9.txt", "1.5"}, {"u_10.txt", "2.6"}}).reason, HasSubstr("u_10.txt:1"));
  EXPECT_FALSE(judged(series, original, {{"u_9.txt", "1.5 2.5"}, {"u_10.txt", ""}}).passed);
  EXPECT_THAT(judged(series, original, {}).reason, HasSubstr("files that fit is 0, and the original's is 2"));
  EXPECT_TRUE(judged({.source = "u[1]", .rel = 0}, {{"u[1]", "1.5"}, {"u1", "1"}}, {{"u[1]", "1.5"}}).passed);
}

TEST_F(Globs, EachFileIsJudgedByACommandAndSearchedForNaNs) {
  const Files original{{"u_1.txt", "e 1.5\n0.5"}, {"u_2.txt", "e 1.5\n0.5"}};
  const Files candidate{{"u_1.txt", "e 1.5\n0.5"}, {"u_2.txt", "e 1.5\nnan"}};
  const Check same{.source = "u_*.txt", .command = "cmp {reference} {candidate}"};
  EXPECT_TRUE(judged(same, original, original).passed);
  EXPECT_THAT(judged(same, original, candidate).reason, testing::StartsWith("u_2.txt: "));
  EXPECT_EQ(judged({.source = "u_*.txt", .pattern = R"(e (\S+))", .rel = 1}, original, candidate).reason,
            "u_2.txt:2: a new NaN");
}

TEST_F(Globs, FilesThatFitAreCheckedAndOthersGetOneSuggested) {
  const RunFiles files = writing({{"u_1.txt", "1"}, {"v_08.h5", "1"}, {"v_09.h5", "1"}});
  const std::set<std::string> unchecked = unchecked_files({&series, 1}, files);
  EXPECT_THAT(unchecked, testing::ElementsAre("v_08.h5", "v_09.h5"));
  EXPECT_THAT(how_to_check(series, series_of(*unchecked.begin(), unchecked)), HasSubstr("--result 'v_[0-9]*.h5'"));
}

TEST_F(Globs, AnIndexOfVtkFilesNeverPassesByItself) {
  const Files files{{"u.pvtu", R"(<VTKFile type="PUnstructuredGrid"><Piece Source="u_0.vtu"/></VTKFile>)"},
                    {"u_0.vtu", R"(<VTKFile type="PolyData"><DataArray Name="p">1.5</DataArray></VTKFile>)"}};
  EXPECT_THAT(error_of([&] { judged({.source = "u.pvtu", .rel = 0}, files, files); }), HasSubstr("only lists other"));
  EXPECT_EQ(judged({.source = "u*", .rel = 0}, files, files).compared, 1);
}

} // namespace
} // namespace mixtune
