// The commands, on pins that can be lifted and on finalists that the last checks refuse.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Pins : public Commands {
protected:
  Pins() {
    write("api.h", "void scale(double *v);\n");
    write("p.c", R"(#include "api.h"
#include <stdio.h>
#include <time.h>
void scale(double *v) { *v *= 1.1; }
int main(void) {
  double started = clock();
  double data[1] = {1};
  double punned = 2;
  scale(data);
  printf("%.12f %d\n", data[0], *(unsigned char *)&punned + (started < 0));
}
)");
    configure_pins("");
  }

  void configure_pins(const std::string &more) {
    write("mixtune.toml", "[build]\nsources = ['p.c']\ninterface = ['*.h']\n[[check]]\nrel = 1e-5\n" + more);
  }

  void choose(const std::string &name) {
    write("p.toml", "format = 1\n[variables]\n'p.c::main::" + name + "' = { original = 'fp64', format = 'fp32' }\n");
  }

  /// Checks the vector, merges it, and checks it again.
  void expect_lifted(const std::string &name, const std::string &reason) {
    choose(name);
    for (const std::string command : {"check", "apply --in-place", "check"}) {
      const Captured run = mixtune(command + " --vector p.toml");
      EXPECT_EQ(run.exit.code, 0) << command << run.errors;
      EXPECT_THAT(run.errors, AllOf(HasSubstr("p.toml:3: warning: 'p.c::main::" + name), HasSubstr(reason))) << command;
    }
    EXPECT_THAT(read_file(top / "p.c"), HasSubstr("float " + name));
  }
};

TEST_F(Pins, AVectorOverridesAPrecautionWithAWarning) { expect_lifted("started", "clock"); }

TEST_F(Pins, AVectorOverridesAnInterfaceWithAWarning) {
  EXPECT_THAT(mixtune("apply --uniform fp32").output, Not(HasSubstr("api.h\n")));
  expect_lifted("data", "'interface' lists api.h");
}

TEST_F(Pins, AVectorCannotOverrideANecessaryPin) {
  choose("punned");
  EXPECT_THAT(refusal("apply --vector p.toml"), AllOf(HasSubstr("status 2"), HasSubstr("is pinned to fp64")));
}

TEST_F(Pins, UnpinLiftsWhatItCanAndNamesTheRest) {
  configure_pins("[search]\nunpin = ['*::data', '*::started', '*::punned']");
  const Captured run = mixtune("apply --uniform fp32");
  EXPECT_THAT(run.output,
              AllOf(HasSubstr("+void scale(float *v);"), HasSubstr("float started"), Not(HasSubstr("float punned"))));
  EXPECT_THAT(run.errors, AllOf(HasSubstr("warning: 'unpin' cannot lift the pin on 'p.c::main::punned'"),
                                Not(HasSubstr("started"))));
}

TEST_F(Pins, AModelSavedWithoutTheInterfaceIsRefused) {
  write("plain.json", mixtune("analyze --json p.c").output);
  write("whole.json", mixtune("analyze --json").output);
  EXPECT_THAT(refusal("apply --uniform fp32 --model plain.json"), HasSubstr("was made without api.h in 'interface'"));
  EXPECT_EQ(mixtune("apply --uniform fp32 --model whole.json").exit.code, 0);
}

TEST_F(Pins, AnotherTargetStillWorksAfterThePatch) {
  write("scale.c", "#include \"api.h\"\nvoid scale(double *v) {\n  double step = 0.5;\n  v[1] += step * v[0];\n}\n");
  write("app.c", "#include \"api.h\"\nint main(void) { double v[2] = {2, 2}; scale(v); }\n");
  write("other.c", "void scale(double *);\nint main(void) { double v[2] = {2, 2}; scale(v); return v[1] != 3; }\n");
  write("Makefile", "all: app other\napp: app.o scale.o\nother: other.o scale.o\n");
  write("mixtune.toml", "[build]\ncommand = 'make'\nprogram = 'app'\n");
  EXPECT_THAT(mixtune("apply --uniform fp32 --in-place").output, HasSubstr("+  float step"));
  shell("make && ./other");
}

const std::string both_waves = "[search]\nonly = ['*::wave', '*::level']\nstrategy = 'exhaustive'\n";

TEST_F(Commands, AFinalistThatTheSanitizersRefuseGivesWayToTheNext) {
  shell(
      R"(sed -i 's/^  int offset.*/&\n#ifdef BROKEN\n  volatile char *p = malloc(1);\n  p[argc] = 0;\n#endif/' waves.c)");
  configure_hook("if grep -q 'static float level' waves.c; then set -- -DBROKEN \"$@\"; fi");
  write("mixtune.toml", read_file(top / "mixtune.toml") + both_waves);
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_THAT(summary, HasSubstr("'heap-buffer-overflow' in main"));
}

TEST_F(Commands, TheProjectsTestsMustPassBeforeAndAfter) {
  configure_waves(both_waves, "sources = ['waves.c']\nflags = ['-O3']\ntest = \"grep -q 'double level' waves.c\"");
  tune();
  EXPECT_THAT(patch, AllOf(narrows_wave, Not(narrows_level)));
  EXPECT_THAT(summary, HasSubstr("the project's tests fail"));
  configure_waves("", "sources = ['waves.c']\ntest = 'echo broken; false'");
  EXPECT_THAT(refusal("tune"),
              AllOf(HasSubstr("status 3"), HasSubstr("mixtune.toml:3: error: the original program fails"),
                    HasSubstr("\n  broken"), Not(HasSubstr("profiling"))));
}

} // namespace
} // namespace mixtune
