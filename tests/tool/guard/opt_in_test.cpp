// A patch for data that an unreadable configuration uses is off, unless the build asks for it.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

class OptIn : public Commands {
protected:
  /// The branch sends `sent` through a library that this machine lacks.
  void add_backend(const std::string &sent) {
    shell(R"(sed -i 's/^enum/#ifdef REMOTE\n#include <remote.h>\n#endif\nstatic double note[2];\n&/; )"
          R"(s/^  printf("wave/#ifdef REMOTE\n  send_doubles()" +
          sent + R"();\n#endif\n&/' waves.c)");
    configure_waves("[search]\nobjective = 'model'\n");
    write("mock/remote.h", "static void send_doubles(const double *all) { printf(\"sent %.17g\\n\", all[1]); }\n");
  }

  [[nodiscard]] std::string printed(const std::string &flags) const {
    return shell("cc -O3 -Werror waves.c -o plain " + flags + " && ./plain 0");
  }
};

TEST_F(OptIn, LeavesTheUnreadableConfigurationAsItWas) {
  add_backend("wave), send_doubles(level");
  const std::string remote = printed("-DREMOTE -Imock");
  const nlohmann::json report = tune();
  EXPECT_EQ(report["build_with"], nlohmann::json({"-DTUNED_PRECISION"}));
  EXPECT_THAT(summary, testing::HasSubstr("Build with: -DTUNED_PRECISION"));
  EXPECT_EQ(mixtune("apply --vector mixtune-out/precision.toml").output, patch);
  EXPECT_EQ(mixtune("check --vector mixtune-out/precision.toml").exit.code, 0);
  EXPECT_THAT(mixtune("apply --uniform fp32").output, testing::Not(testing::HasSubstr("float wave")));

  shell("git apply mixtune-out/tuned.patch");
  EXPECT_EQ(printed("-DREMOTE -Imock"), remote);
  EXPECT_THAT(printed(""), testing::HasSubstr("time 0.000016"));
  EXPECT_THAT(printed("-DTUNED_PRECISION"), testing::HasSubstr("time 0.000008"));
  EXPECT_THAT(refusal("apply --vector mixtune-out/precision.toml"), testing::HasSubstr("merged already"));
  const Captured merged = mixtune("check --vector mixtune-out/precision.toml");
  EXPECT_EQ(merged.exit.code, 0) << merged.errors;
  EXPECT_THAT(merged.output, testing::HasSubstr("(-DTUNED_PRECISION)"));
  shell("sed -i 's/\\[\"0\"/[\"1000000\"/' mixtune.toml");
  EXPECT_EQ(mixtune("check --vector mixtune-out/precision.toml").exit.code, 1);
}

TEST_F(OptIn, IsNotNeededForColdData) {
  add_backend("note");
  EXPECT_EQ(tune()["build_with"], nlohmann::json::array());
  EXPECT_THAT(patch, testing::HasSubstr("+static float wave"));
}

TEST_F(OptIn, RespectsWhatTheUserKeeps) {
  add_backend("wave), send_doubles(level");
  configure_waves("[search]\nobjective = 'model'\nkeep = ['*::level']\n");
  tune();
  EXPECT_THAT(patch, testing::AllOf(testing::HasSubstr("tuned_float wave"),
                                    testing::Not(testing::HasSubstr("tuned_float level"))));
}

} // namespace
} // namespace mixtune
