// --switch, from `tune` to `check` on the merged patch.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using Switches = Commands;

TEST_F(Switches, TuneHandsBackAPatchThatCheckUnderstands) {
  configure_waves();
  tune("--switch WIDE");
  EXPECT_THAT(patch, testing::HasSubstr("+static tuned_float wave"));
  EXPECT_EQ(mixtune("apply --vector mixtune-out/precision.toml --switch WIDE").output, patch);
  const std::string original = shell("cc waves.c && ./a.out 0");
  shell("git apply mixtune-out/tuned.patch");
  EXPECT_NE(shell("cc -Wall -Werror waves.c && ./a.out 0"), original);
  EXPECT_EQ(shell("cc -Wall -Werror -DWIDE waves.c && ./a.out 0"), original);

  const std::string check = "check --vector mixtune-out/precision.toml";
  EXPECT_EQ(mixtune(check).exit.code, 0);
  const Captured offset = mixtune(check + " --args 1000000");
  EXPECT_EQ(offset.exit.code, 1);
  EXPECT_THAT(offset.output, testing::HasSubstr("waves.c::level to fp64"));
  shell(R"(printf '#ifdef WIDE\n#error stale\n#endif\n' >> waves.c)");
  EXPECT_THAT(refusal(check),
              testing::StartsWith("status 3: mixtune_switch.h: error: the program does not build with WIDE"));
}

TEST_F(Switches, TuneRefusesAPatchThatDoesNotGiveTheOriginalBack) {
  // The header's #include moves every line down by one.
  shell(R"(sed -i 's/, wave.100.);/, wave[100] + __LINE__ * 1e-9);/' waves.c)");
  configure_waves();
  tune("--switch WIDE");
  EXPECT_EQ(patch, "");
  EXPECT_THAT(summary, testing::HasSubstr("with WIDE defined, the patch does not give the original back on input 0"));
}

using MergedPatches = Commands;

TEST_F(MergedPatches, CheckWidensATemplateAgain) {
  write("a.cpp", R"(#include <cstdio>
double kept[9];
double data[9];
static void fill(double *v) {
  for (int i = 0; i < 9; i++) {
    const double next = 1.0 / (i + 3);
    v[i] = next;
  }
}
int main() { fill(kept); fill(data); printf("%.15e\n", kept[0] + data[0]); }
)");
  write("p.toml", R"(format = 1
    [variables]
    "a.cpp::data" = { original = "fp64", format = "fp32" }
    "a.cpp::fill::next" = { original = "fp64", format = "fp32" }
    [reasons]
    "a.cpp::kept" = "the reference"
    "a.cpp::gone" = "no matter")");
  const Captured applied = mixtune("apply --vector p.toml --in-place a.cpp");
  EXPECT_THAT(applied.output, testing::HasSubstr("fill<float>(data)")) << applied.errors;
  EXPECT_THAT(applied.output, testing::HasSubstr("+double kept[9]; /* stays double: the reference */\n"));
  EXPECT_EQ(mixtune("check --vector p.toml --rel 1e-6 a.cpp").exit.code, 0);
  EXPECT_EQ(mixtune("check --vector p.toml --rel 1e-9 a.cpp").exit.code, 1);
}

} // namespace
} // namespace mixtune
