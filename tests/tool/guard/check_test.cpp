// `mixtune check` from outside, over the life of a patch.
#include "tests/tool/user_folder.h"

#include <nlohmann/json.hpp>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view pond = R"(#include <stdio.h>
#define N 500
static double level[N];
static double weight[N];
int main(void) {
  double offset = 0.0;
  for (int i = 0; i < N; i++) level[i] = offset + 1.0 / (i + 3);
  for (int i = 0; i < N; i++) weight[i] = 1.0 + 1.0 / (i + 7);
  for (int i = 0; i < N; i++) weight[i] = weight[i] * 0.7;
  double total = 0.0;
  for (int i = 0; i < N; i++) total += weight[i] * (level[i] - offset);
  printf("total %.15e\n", total);
  return 0;
}
)";

class CheckCommand : public UserFolder {
protected:
  CheckCommand() {
    write("pond.c", pond);
    write("mixtune.toml", "[build]\nsources = ['pond.c']\nflags = ['-O1', '-lm']\n[[check]]\nrel = 1e-5\n");
    choose({"pond.c::level", "pond.c::weight"});
  }

  void choose(const std::vector<std::string> &ids) const {
    std::string text = "format = 1\n[variables]\n";
    for (const std::string &id : ids) text += "'" + id + "' = { original = 'fp64', format = 'fp32' }\n";
    write("p.toml", text);
  }

  /// What it prints, then its exit status.
  std::string mixtune(const std::string &arguments) const {
    return shell("'" MIXTUNE_BIN_DIR "/mixtune' " + arguments + "; printf 'status %s' $?");
  }

  std::string check(const std::string &options = "") const { return mixtune("check --vector p.toml " + options); }
  void merge() const { ASSERT_THAT(mixtune("apply --vector p.toml --in-place"), EndsWith("status 0")); }
  void edit(const std::string &script) const { shell("sed -i '" + script + "' pond.c"); }

  [[nodiscard]] std::string id_on_line(const std::string &kind, int line) const {
    const nlohmann::json model = nlohmann::json::parse(shell("'" MIXTUNE_BIN_DIR "/mixtune' analyze --json"));
    for (const nlohmann::json &variable : model["variables"])
      if (variable["kind"] == kind && variable["place"][1] == line) return variable["id"];
    return "none";
  }

  /// Both builds must print just what they did before the patch, and the patched source must be the narrow one.
  void expect_the_same_once_merged(const std::string &patched) const {
    const Scratch notes;
    const std::string both = notes.path() / "both";
    write("mixtune.toml",
          read_file(top / "mixtune.toml") + "[[check]]\ncommand = 'cat {reference} {candidate} > " + both + "'\n");
    shell("sed -i '1a writable = [\"" + notes.path().string() + "\"]' mixtune.toml");
    EXPECT_THAT(check(), AllOf(Not(HasSubstr("error 0,")), EndsWith("status 0")));
    const std::string before = read_file(both);
    std::filesystem::remove(both);
    merge();
    ASSERT_THAT(shell("cat pond.c*"), HasSubstr(patched));
    EXPECT_THAT(check(), EndsWith("status 0"));
    EXPECT_EQ(read_file(both), before);
    EXPECT_THAT(mixtune("apply --vector p.toml"), HasSubstr("already have these formats"));
  }
};

TEST_F(CheckCommand, PassesBeforeAndAfterThePatchWithOneError) {
  const std::string files = snapshot();
  const std::string before = check();
  EXPECT_THAT(before, AllOf(HasSubstr("ok     check 0, input 0"), Not(HasSubstr("error 0,")), EndsWith("status 0")));
  EXPECT_EQ(snapshot(), files);
  merge();
  EXPECT_EQ(check(), before);
  edit("1i static double unrelated(double x) { return 2 * x; }\n");
  EXPECT_EQ(check(), before);
}

TEST_F(CheckCommand, NamesTheArrayThatLosesTheResult) {
  merge();
  edit("s/offset = 0.0/offset = 1e5/");
  EXPECT_THAT(check("--junit out/j.xml --sarif out/s.json --markdown out/m.md"),
              AllOf(HasSubstr("FAILED check 0, input 0"), HasSubstr("stdout:1: 'total' is"),
                    HasSubstr("pond.c:3: pond.c::level to fp64"), Not(HasSubstr("weight")), EndsWith("status 1")));
  EXPECT_THAT(shell("xmllint --xpath '//failure/text()' out/j.xml"), HasSubstr("pond.c::level"));
  EXPECT_THAT(read_file(top / "out/m.md"), HasSubstr("pond.c::level"));
  const nlohmann::json results = nlohmann::json::parse(read_file(top / "out/s.json"))["runs"][0]["results"];
  EXPECT_EQ(results.at(1)["locations"][0]["physicalLocation"]["region"]["startLine"], 3);

  shell("sed -i '/level/s/fp32/fp64/' p.toml");
  merge();
  EXPECT_THAT(check(), EndsWith("status 0"));
}

TEST_F(CheckCommand, FailsWhenTheSwitchNoLongerGivesTheOriginalBack) {
  mixtune("apply --vector p.toml --in-place --switch WIDE");
  EXPECT_THAT(check(), EndsWith("status 0"));
  edit("s/^  printf/#ifndef WIDE\\n  total *= 2;\\n#endif\\n&/");
  EXPECT_THAT(check(), AllOf(HasSubstr("FAILED check 0, input 0 (no arguments; with WIDE defined)"),
                             Not(HasSubstr("to fp64")), EndsWith("status 1")));
}

TEST_F(CheckCommand, SuggestsTheNewIdOfARenamedArray) {
  merge();
  edit("s/level/surface/g");
  EXPECT_THAT(check(), AllOf(HasSubstr("p.toml:3: error: unknown id 'pond.c::level'; did you mean 'pond.c::surface'?"),
                             EndsWith("status 2")));
}

TEST_F(CheckCommand, NeverPassesVacuously) {
  EXPECT_THAT(mixtune("check"), AllOf(HasSubstr("no float that can be widened"), EndsWith("status 2")));
  choose({});
  EXPECT_THAT(check(), AllOf(HasSubstr("changes no format"), EndsWith("status 2")));
  edit("s/^int main/static double unused;\\n&/");
  choose({"pond.c::unused"});
  EXPECT_THAT(check(), AllOf(HasSubstr("compile to the same program"), EndsWith("status 2")));
}

TEST_F(CheckCommand, WithNoVectorWidensEverything) {
  merge();
  EXPECT_THAT(mixtune("check"), EndsWith("status 0"));
  edit("s/offset = 0.0/offset = 1e5/");
  EXPECT_THAT(mixtune("check"), AllOf(HasSubstr("pond.c::level to fp64"), EndsWith("status 1")));
}

TEST_F(CheckCommand, FailsWhenTheErrorGrows) {
  EXPECT_THAT(check("--max-growth 3"), AllOf(HasSubstr("add --update"), EndsWith("status 2")));
  EXPECT_THAT(check("--update"), EndsWith("status 0"));
  EXPECT_THAT(check("--max-growth 3"), EndsWith("status 0"));
  edit("s/offset = 0.0/offset = 16.0/");
  EXPECT_THAT(check("--max-growth 3"), AllOf(HasSubstr("ok     check 0"), HasSubstr("the error has grown"),
                                             HasSubstr("pond.c::level"), EndsWith("status 1")));
}

TEST_F(CheckCommand, ComparesWithStoredOutputs) {
  EXPECT_THAT(check("--stored-outputs --update"), EndsWith("status 0"));
  EXPECT_THAT(check("--stored-outputs"), EndsWith("status 0"));
  edit("s/0.7/0.8/");
  EXPECT_THAT(check("--stored-outputs"), AllOf(HasSubstr("precision is not the cause"), EndsWith("status 1")));
}

TEST_F(CheckCommand, ReportsNewDoubleArithmetic) {
  merge();
  edit("s/0.7f/0.7/");
  EXPECT_THAT(check(), AllOf(HasSubstr("pond.c:9: warning: new double arithmetic"), EndsWith("status 0")));
  check("--update");
  EXPECT_THAT(check(), Not(HasSubstr("warning")));
  edit("s/weight.i. . 0.7/& + offset * i/");
  EXPECT_THAT(check(), AllOf(HasSubstr("pond.c:9: warning"), Not(HasSubstr("pond.c:11"))));
}

TEST_F(CheckCommand, FollowsAFunctionIntoItsCopy) {
  edit("s|^int main|static void scale(double *v) {\\n  for (int i = 0; i < N; i++) v[i] = v[i] * 0.9;\\n}\\n&|");
  edit("s/  double total/  scale(level);\\n  scale(weight);\\n&/");
  choose({"pond.c::level"});
  expect_the_same_once_merged("scale_fp32");
}

TEST_F(CheckCommand, FollowsAnOverloadThatIsPatchedAndCopied) {
  write("mixtune.toml", "[build]\nsources = ['pond.cpp']\n[[check]]\nrel = 1e-5\n");
  write("pond.cpp", R"(#include <stdio.h>
typedef double real;
static real mix(real a) { real t = a * 1.1; return t; }
static void mix(const real *from, real *to) { real t = from[0] * 0.3; to[0] += t / 1.1; }
int main(void) {
  real a[1] = {0.1}, b[1] = {0.7}, c[1] = {1.3};
  mix(a, b);
  mix(b, c);
  printf("%.17g\n", mix(a[0]) + b[0] + c[0]);
}
)");
  choose({"pond.cpp::main::b", "pond.cpp::mix::t#(constfp*,fp*)"});
  expect_the_same_once_merged("mix_fp32");
}

TEST_F(CheckCommand, FollowsBuffersAndStructsThroughStreams) {
  write("mixtune.toml", "[build]\nsources = ['pond.cpp']\n[[check]]\nrel = 1e-5\n");
  write("pond.cpp", R"(#include <cstdio>
#include <sstream>
struct Drop { int id; double mass; };
int main() {
  double from[2] = {0.1, 0.7}, to[2];
  Drop out[1] = {{1, 0.3}}, in[1];
  std::stringstream file;
  file.write(reinterpret_cast<const char *>(from), 2 * sizeof(double));
  file.write(reinterpret_cast<const char *>(out), sizeof(Drop));
  file.read(reinterpret_cast<char *>(to), 2 * sizeof(double));
  file.read(reinterpret_cast<char *>(in), sizeof(Drop));
  printf("%.17g %.17g %d\n", to[1], in[0].mass, (int)file.str().size());
}
)");
  choose({"pond.cpp::main::from", "pond.cpp::main::to", "pond.cpp::Drop::mass"});
  expect_the_same_once_merged("mixtune_read_Drop");
}

TEST_F(CheckCommand, FollowsATypedefComputeFormatsAndCasts) {
  write("pond.c", R"(#include <math.h>
#include <stdio.h>
typedef double real;
int main(int count, char **words) {
  real a = 0.1 * count, b = 0.7, c = 1.3, d = 1.7, e = 1.9, f = 2.3;
  double wide = 0.3;
  for (int k = 0; k < 5; k++) {
    a = a * 0.9 + wide * M_PI;
    b = (real)k * 0.1 + a * c;
    wide += M_PI * d * e + f;
  }
  printf("%.17g\n", a + wide * b);
}
)");
  choose({"pond.c::main::a", "pond.c::main::b", "pond.c::main::c", "pond.c::main::d", "pond.c::main::e",
          "pond.c::main::f", id_on_line("cast", 9)});
  const auto compute = [&](int line, const std::string &format) {
    return "'" + id_on_line("compute", line) + "' = { original = 'follow', format = '" + format + "' }\n";
  };
  write("p.toml", read_file(top / "p.toml") + compute(8, "fp32") + compute(9, "fp64"));
  expect_the_same_once_merged("typedef float real");
}

TEST_F(CheckCommand, OddNamesAndOutputStayText) {
  const std::string name = "=a <b>&'c'.c";
  edit(R"(s|"total |"</script>\\"\\xff]]> total |; s/offset = 0.0/offset = 1e5/)");
  std::filesystem::rename(top / "pond.c", top / name);
  write("mixtune.toml", "[build]\nsources = [\"" + name + "\"]\n[[check]]\nrel = 1e-5\n");
  write("p.toml", "format = 1\n[variables]\n\"" + name + "::level\" = { original = 'fp64', format = 'fp32' }\n");
  EXPECT_THAT(check("--junit j.xml --sarif s.json --markdown m.md"), EndsWith("status 1"));
  EXPECT_THAT(shell("xmllint --xpath 'string(//failure)' j.xml"),
              AllOf(HasSubstr(name + "::level"), HasSubstr("script>\"\uFFFD]]>")));
  const nlohmann::json results = nlohmann::json::parse(read_file(top / "s.json"))["runs"][0]["results"];
  EXPECT_EQ(results.at(1)["message"]["text"], "Widen " + name + "::level to fp64");
  EXPECT_THAT(read_file(top / "m.md"), AllOf(Not(HasSubstr("<b>")), Not(HasSubstr("\xFF"))));

  write("\xFF.c", pond);
  EXPECT_THAT(mixtune("check \xFF.c --rel 1e-5"), AllOf(HasSubstr("its path is not UTF-8"), EndsWith("status 2")));
}

} // namespace
} // namespace mixtune
