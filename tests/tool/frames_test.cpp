// Scales and offsets, from the profile that chooses them to a check of the merged patch.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

class TunedFrames : public Commands {
protected:
  /// `filled` gives the cells their first values, and `relaxed` their next ones.
  void expect_frame(const std::string &kind, const std::string &filled, const std::string &relaxed) {
    write("main.c", "#include <math.h>\n#include <stdio.h>\nint main(void) {\n  double u[4096], v[4096];\n"
                    "  for (int i = 0; i < 4096; i++) u[i] = " +
                        filled +
                        ";\n"
                        "  for (int step = 0; step < 50; step++) {\n"
                        "    for (int i = 1; i < 4095; i++) v[i] = " +
                        relaxed +
                        ";\n"
                        "    for (int i = 1; i < 4095; i++) u[i] = v[i];\n  }\n"
                        "  printf(\"%.12e\\n\", u[32] - u[96]);\n}\n");
    const std::string configuration = "[build]\nsources = ['main.c']\nflags = ['-O3', '-lm']\n[[check]]\nrel = 1e-4\n"
                                      "[search]\nobjective = 'model'\nhardware = 'a100'\n";
    write("mixtune.toml", configuration + "transform = []\n");
    EXPECT_TRUE(tune()["transformations"].empty());
    write("mixtune.toml", configuration);
    const nlohmann::json report = tune();
    ASSERT_FALSE(report["transformations"].empty()) << summary;
    EXPECT_EQ(report["transformations"][0]["kind"], kind);
    EXPECT_EQ(mixtune("apply --vector mixtune-out/precision.toml").output, patch);
    const Captured checked =
        script("mixtune check --vector mixtune-out/precision.toml && git apply mixtune-out/tuned.patch"
               " && mixtune check --vector mixtune-out/precision.toml");
    EXPECT_EQ(checked.exit.code, 0) << checked.output;
  }
};

TEST_F(TunedFrames, AFieldNearOneValueGetsAnOffset) {
  expect_frame("offset", "300 + 1e-3 * (i / 64 % 2)", "0.25 * (u[i - 1] + u[i + 1]) + 0.5 * u[i]");
}

TEST_F(TunedFrames, ValuesWhoseSquaresOverflowGetAScale) {
  expect_frame("scale", "1e25 * (1 + i / 64 % 2)", "(u[i - 1] * u[i + 1] + u[i] * u[i]) / (2 * u[i])");
}

} // namespace
} // namespace mixtune
