// Results as programs write them: tables, arrays, and the records of mixtune.h.
#include "tests/tool/compare/results.h"

#include <cmath>

namespace mixtune {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string npy(const std::string &type, const std::string &shape, const std::string &data) {
  const std::string header = "{'descr': '" + type + "', 'fortran_order': False, 'shape': (" + shape + "), }\n";
  return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

TEST_F(Results, GivesEachColumnItsTolerance) {
  const Check check{.source = "t.csv", .rel = 1e-9, .quantities = {{"step"}, {"energy", 1e-2}}};
  for (const std::string layout :
       {"step,energy,mass\nS,E,M\n", "\xEF\xBB\xBF\"step\",\"Energy (J)\",\"mass, total\"\r\n\"S\",\"E\",\"M\"\r\n",
        "Run report\n\nstep;energy;mass\n\nS;E;M;\n", "step\tenergy\tmass\nS\tE\tM",
        "# step  energy [J]  mass\n  S  E  M\n", "| step | energy | mass |\n|---|---|---|\n| S | E | M |\n",
        "step = S energy = E mass = M"}) {
    const auto table = [&](const char *step, const char *energy, const char *mass) {
      std::string text = layout;
      text.replace(text.rfind('M'), 1, mass);
      text.replace(text.rfind('E'), 1, energy);
      return text.replace(text.rfind('S'), 1, step);
    };
    const std::string original = table("1000000000000", "2.5", "3.5");
    EXPECT_TRUE(compare(check, original, table("1000000000000", "2.51", "3.5")).passed) << layout;
    EXPECT_EQ(compare(check, original, table("1000000000000", "2.6", "3.5")).threshold, 1e-2) << layout;
    EXPECT_THAT(compare(check, original, table("1000000000001", "2.5", "3.5")).reason, HasSubstr("exactly")) << layout;
    EXPECT_FALSE(compare(check, original, table("1000000000000", "2.5", "3.501")).passed) << layout;
  }
}

TEST_F(Results, QuantitiesAloneLeaveOtherNumbersUnjudged) {
  const Check check{.quantities = {{"energy", 1e-2}, {"kinetic energy", 0.5}}};
  const std::string original = "total energy 1.5\nkinetic energy 2.5\nmass 1.5";
  EXPECT_TRUE(compare(check, original, "total energy 1.5\nkinetic energy 3.0\nmass 9").passed);
  EXPECT_FALSE(compare(check, original, "total energy 1.6\nkinetic energy 2.5\nmass 1.5").passed);
  EXPECT_FALSE(compare({.pattern = R"(E=(?P<energy>\S+))", .quantities = {{"energy", 1e-2}}}, "E=1.5", "E=1.6").passed);
  EXPECT_THAT(refusal({.quantities = {{"enrgy", 1}}}, original, original),
              HasSubstr("labels include 'kinetic energy'"));
}

TEST_F(Results, AsksAboutDecimalCommas) {
  EXPECT_THAT(refusal(tight, "a;b\n1,5;2,25", "a;b\n1,5;2,25"), StartsWith("3 stdout:2: error: the commas in"));
  EXPECT_THAT(refusal(tight, "0.5;-1.500,25", "0.5;-1.500,25"), StartsWith("3 stdout:1: error: the commas in"));
  EXPECT_EQ(compare(tight, "1.5,2.5;3.5", "1.5,2.5;3.5").compared, 3);
  EXPECT_TRUE(compare({.rel = 1e-3, .decimal = ','}, "a;b\n0,9999;2,25", "a;b\n1,0000;2,25").passed);
  EXPECT_FALSE(compare({.rel = 1e-3, .decimal = ','}, "1,5", "1,05").passed);
}

TEST_F(Results, AsksAboutCommasThatMayGroupThousands) {
  for (const char *text : {"total 1,234,567.89", "e=-1,234.5 J", "1,234.5\n", "a;b\n2;1,234.5",
                           "Hi, you\nsum 1,234,567.8", "a,b\n1,\"2,345\"", "energy = 1,234567"})
    EXPECT_THAT(refusal(tight, text, text), testing::AllOf(StartsWith("3 "), HasSubstr(R"(thousands = ",")"))) << text;
  EXPECT_THAT(refusal({.pattern = R"(e (\S+))", .rel = 0}, "e 1,234.5", "e 1,234.5"), HasSubstr("group thousands"));
  EXPECT_THAT(refusal({.abs = 2}, "hits 1,234", "hits 1,234"), HasSubstr("group thousands"));
}

TEST_F(Results, CommasThatCanOnlySeparateRaiseNoQuestion) {
  for (const char *text : {"step,e\n1,234.5", "0,7.5\n1,234.5", "1,234.5,6.5", "at (1,234.5)", "10,000 steps"})
    EXPECT_GE(compare(tight, text, text).compared, 2) << text;
  EXPECT_EQ(compare({.rel = 0, .decimal = '.'}, "at 1,234.5", "at 1,234.5").compared, 2);
}

TEST_F(Results, ReadsGroupedThousands) {
  const Check commas{.abs = 9, .thousands = ','};
  EXPECT_EQ(compare(commas, "total 999,999.5, n 1,000", "total 1,000,000.0, n 999").error, 1);
  EXPECT_EQ(compare(commas, "n,e\n1,234.5\n2,\"1,000\"", "n,e\n1,234.5\n2,\"999.5\"").compared, 4);
  EXPECT_EQ(
      compare({.pattern = R"((\S+) to (\S+))", .abs = 9, .thousands = ','}, "1,000.5 to 2,000", "999.5 to 2,003").error,
      3);
  EXPECT_EQ(compare({.abs = 9, .thousands = '.'}, "1.000,5;2", "999,0;2").error, 1.5);
  EXPECT_EQ(compare({.abs = 9, .decimal = ',', .thousands = ' '}, "e 1\u202F000,5 J", "e 999,0 J").error, 1.5);
  EXPECT_EQ(compare({.abs = 9}, "n,e\n1,\"1,000.5\"", "n,e\n1,\"999.0\"").error, 1.5) << "quotes leave no doubt";
}

TEST_F(Results, AQuotedFieldMayHoldLineBreaks) {
  const auto table = [](const std::string &mass, const std::string &energy) {
    return "mass,note,\"kinetic\r\nenergy\"\n1.5,fine,2.5\n" + mass + ",\"a \"\"long\"\"\n\nnote, over\nlines\"," +
           energy + "\n5\" disk\n";
  };
  const Check check{.quantities = {{"mass", 1e-3}, {"kinetic energy", 1e-2}}};
  const std::string original = table("3.5", "4.5");
  EXPECT_EQ(compare(check, original, original).compared, 4);
  EXPECT_THAT(compare(check, original, table("3.6", "4.5")).reason, StartsWith("stdout:4: 'mass' is 3.6"));
  EXPECT_THAT(compare(check, original, table("3.5", "4.6")).reason, HasSubstr("kinetic energy' is 4.6"));
}

TEST_F(Results, SeesThroughColoursAndTypography) {
  const Comparison comparison =
      compare({.quantities = {{"energy", 0.1}}}, "\x1B[1;32menergy\x1B[0m\u00A0\x1B[1m\u2212150\x1B[0m", "energy -153");
  EXPECT_EQ(comparison.compared, 1);
  EXPECT_DOUBLE_EQ(comparison.error, 0.02);
  EXPECT_THAT(refusal(tight, "\x1B[32mdone\x1B[0m", "\x1B[32mdone\x1B[0m"), HasSubstr("it holds no number"));
}

TEST_F(Results, ReadsRawArrays) {
  const Check check{.source = "u.bin", .rel = 1e-3, .encoding = Encoding::float64};
  const std::string original = bytes(std::vector<double>(20000, 1.5));
  std::vector<double> changed(20000, 1.5);
  changed[19000] = 1.6;
  EXPECT_EQ(compare(check, original, bytes(changed)).worst->place, "u.bin[19000]");
  EXPECT_THAT(compare(check, original, original.substr(0, 80000)).reason, HasSubstr("has '10000 values'"));
  EXPECT_THAT(compare(check, original, original.substr(1)).reason, HasSubstr("no whole number"));
  EXPECT_FALSE(compare(check, original, "").passed);
  EXPECT_EQ(compare({.abs = 9, .encoding = Encoding::float32}, bytes<float>({1, 2}), bytes<float>({1, 2.5})).error,
            0.5);
  EXPECT_EQ(compare({.abs = 9, .encoding = Encoding::int32}, bytes<int>({-1}), bytes<int>({2})).error, 3);
  EXPECT_THAT(refusal({.source = "u.bin", .rel = 1}, original, original), HasSubstr("'encoding'"));
}

TEST_F(Results, ReadsNumPyArrays) {
  const Check check{.source = "u.npy", .rel = 0};
  const std::string original = npy("<f8", "2,", bytes<double>({1.5, -2}));
  for (const std::string &same :
       {npy("<f4", "2,", bytes<float>({1.5, -2})), npy("<f2", "2,", bytes<int>({int(0xC0003E00)})),
        npy(">f4", "2,", std::string("\x3F\xC0\0\0\xC0\0\0\0", 8))})
    EXPECT_TRUE(compare(check, original, same).passed);
  EXPECT_EQ(compare(check, npy("<c8", "2,", bytes<float>({1, 2, 3, 4})), npy("<c8", "2,", bytes<float>({1, 2, 3, 5})))
                .worst->place,
            "u.npy[1]");
  EXPECT_THAT(compare(check, original, npy("<f8", "1, 2", bytes<double>({1.5, -2}))).reason, HasSubstr("'shape 1 2'"));
  EXPECT_THAT(compare(check, original, original.substr(0, original.size() - 8)).reason, HasSubstr("do not fit"));
  EXPECT_THAT(compare(check, original, npy("<U2", "2,", "")).reason, HasSubstr("no plain"));
  EXPECT_THAT(compare(check, original, "1.5 -2 and more text").reason, HasSubstr("not a NumPy array"));
  EXPECT_FALSE(compare(check, original, npy("<f8", "2,", bytes<double>({1.5, NAN}))).passed);
}

TEST_F(Results, AMissingFileNeverPasses) {
  const Check check{.source = "out.txt", .rel = 1};
  EXPECT_EQ(reference(check, "1.5", "1.5").compare(run("1.5"))[0].reason,
            "out.txt: the program did not write this file");
}

class Header : public Results {
protected:
  /// Builds and runs a program of two files, one C and one C++, and gives its run.
  RunFiles build_and_run(const std::string &flags) {
    const RunFiles files = run("");
    write_file(files.folder / "main.c", R"(#include <mixtune.h>
void finish(void);
int main(void) {
  MIXTUNE_KEEP double total = 1.0 / 3 + NUDGE;
  float grid[600] = {1};
  MIXTUNE_TIME_BEGIN();
  grid[599] = 2 + NUDGE;
  MIXTUNE_RECORD("total", total);
  MIXTUNE_RECORD_ARRAY("grid", grid, 600);
  finish();
  return 0;
})");
    write_file(files.folder / "finish.cpp", R"(#include <mixtune.h>
extern "C" void finish() { MIXTUNE_TIME_END(); })");
    const std::string all = " -Wall -Wextra -Wpedantic -Wconversion -Werror " + flags;
    const Captured done = capture({.arguments = shell_command("gcc -std=c99 -c main.c" + all + " && g++ -c finish.cpp" +
                                                              all + " && g++ main.o finish.o && ./a.out"),
                                   .directory = files.folder},
                                  true);
    EXPECT_TRUE(done.exit.succeeded()) << done.output;
    return files;
  }

  const std::string include = "-I'" + std::filesystem::path(MIXTUNE_BIN_DIR).replace_filename("include").string() + "'";
};

TEST_F(Header, DoesNothingInANormalBuild) {
  const RunFiles files = build_and_run(include + " -DNUDGE=0");
  EXPECT_FALSE(recorded_seconds(files));
  EXPECT_EQ(source_path({}, files), files.out);
  EXPECT_THAT(capture({.arguments = {"nm", "a.out"}, .directory = files.folder}).output,
              testing::Not(HasSubstr("mixtune")));
}

TEST_F(Header, RecordsAtFullPrecision) {
  const RunFiles original = build_and_run(include + "/mixtune-tuning -DNUDGE=0");
  const RunFiles nudged = build_and_run(include + " -DMIXTUNE_TUNING -DNUDGE=0x1p-20f");
  EXPECT_TRUE(recorded_seconds(original));
  const Check check{.abs = 0, .quantities = {{"total", 0, 1}}};
  const Comparison c = Reference(std::vector{check}, std::vector{original}, {}).compare(nudged)[0];
  EXPECT_EQ(c.compared, 601);
  EXPECT_EQ(c.error, 0x1p-20);
  EXPECT_EQ(c.worst->place, "recorded:grid[599]");
}

} // namespace
} // namespace mixtune
