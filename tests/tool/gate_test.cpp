// The sanitizers and the project's tests, on patches written by hand.
#include "tests/tool/user_folder.h"
#include "tool/measure/confirm/sanitizer_gate.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Each fault leaves the output as it is, so only the sanitizers can see it.
class Gate : public UserFolder {
protected:
  static constexpr const char *one_line = "sources = ['main.c', 'sum.c']\nflags = ['-O2', '-Wall', '-Werror']\n";

  Gate() {
    write("main.c", "#include <stdio.h>\nint sum(int);\nint main(void) { printf(\"%d\\n\", sum(4)); }\n");
    write("sum.c", R"(#include <stdlib.h>
volatile double sink;
int sum(int n) {
  volatile double *values = calloc(n, sizeof(double));
  sink = values[n - 1];
  return n;
}
)");
  }

  /// Runs the gate on the patch that a sed script makes of sum.c.
  Confirmation gate(const std::string &build, const std::string &script) {
    const Config config = configure("[[check]]\nrel = 1e-6\n[build]\n" + build);
    Workspace workspace(config);
    InputSet inputs(workspace);
    Confirmation confirmation{
        .patch = shell(fmt::format("sed '{}' sum.c | diff -u --label a/sum.c --label b/sum.c sum.c - || true", script)),
        .patch_folder = top};
    Baseline &input = inputs.baseline(0);
    EXPECT_TRUE(build_finalist(workspace, confirmation)) << confirmation.refusal;
    check_under_sanitizers(workspace, input, confirmation);
    test_finalist(workspace, confirmation);
    return confirmation;
  }
};

const std::string harmless = "s/double/float/g";
const std::string overflows = "s/sizeof(double)/sizeof(float)/";

TEST_F(Gate, PassesAHarmlessPatchDespiteALeak) {
  const Confirmation result = gate(one_line, harmless);
  EXPECT_EQ(result.refusal, "");
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST_F(Gate, RefusesAnOverflowWithEitherCompiler) {
  for (const std::string compiler : {"gcc", MIXTUNE_CLANG}) {
    if (!capture({.arguments = {compiler, "--version"}}).exit.succeeded()) continue;
    EXPECT_THAT(gate(one_line + ("compiler = '" + compiler + "'"), overflows).refusal,
                HasSubstr("'heap-buffer-overflow' in sum (sum.c:5)"));
  }
}

TEST_F(Gate, RefusesAValueThatNoLongerFitsAnInteger) {
  EXPECT_THAT(gate(one_line, "s/^  return/  sink = 1e38f * n; sink = (int)sink;\\n&/").refusal,
              HasSubstr("outside the range of representable values"));
}

TEST_F(Gate, ExcusesOnlyTheReportsThatTheOriginalHasToo) {
  shell("sed -i 's/^  return/  sink = values[n];\\n  sink = (int)(sink + 1e30);\\n&/' sum.c");
  const Confirmation moved = gate(one_line, harmless + "; s/^int sum(int n)/int sum_fp32(int n)/; 1s/$/\\n\\n/; "
                                                       "$s/$/\\nint sum(int n) { return sum_fp32(n); }/");
  EXPECT_EQ(moved.refusal, "");
  EXPECT_THAT(moved.warnings, ElementsAre(HasSubstr("the original has errors of its own")));
  EXPECT_THAT(gate(one_line, overflows).refusal, HasSubstr("sum.c:5"));
}

TEST_F(Gate, SeesIntoTheLibrariesOfAProjectsOwnBuild) {
  write("unused.c", "int missing(void);\nint unused(void) { return missing(); }\n");
  for (const std::string library : {"libsum.a: sum.o unused.o\n\tar rcs $@ $^\napp: libsum.a\n",
                                    "libsum.so: sum.o\n\t$(CC) -shared $^ -o $@\napp: libsum.so\n"}) {
    write("Makefile",
          "CFLAGS = -O2 -fPIC\napp: main.o\n\t$(CC) main.o -L. -lsum -Wl,-rpath,'$$ORIGIN' -o $@\n" + library);
    EXPECT_THAT(gate("command = 'make'\nprogram = 'app'", overflows).refusal, HasSubstr("in sum (sum.c:5)")) << library;
  }
}

TEST_F(Gate, SeesThroughAScriptThatWrapsTheExecutable) {
  write("Makefile", "app: main.c sum.c\n\tmkdir -p .libs\n\t$(CC) -O2 $^ -o .libs/app\n\t$(CC) main.c sum.c -o other\n"
                    "\tcp .libs/app .libs/lt-app\n\tinstall wrapper app\n");
  for (const std::string started : {"app", "lt-app"}) {
    write("wrapper", "#!/bin/sh\nexec \"$(dirname \"$0\")/.libs/" + started + "\"\n");
    EXPECT_THAT(gate("command = 'make'\nprogram = 'app'", overflows).refusal, HasSubstr("in sum (sum.c:5)")) << started;
  }
  const Confirmation result = gate("command = 'make'\nprogram = 'app'", harmless);
  EXPECT_EQ(result.refusal, "");
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST_F(Gate, RunsThroughALauncher) {
  EXPECT_THAT(
      gate(one_line + std::string("[[input]]\nlauncher = ['sh', '-c', '\"$0\" 2> /dev/null']"), overflows).refusal,
      HasSubstr("heap-buffer-overflow"));
}

TEST_F(Gate, SaysWhenTheCompilerHasNoSanitizers) {
  write("plain-cc",
        "#!/bin/sh\ncase \"$*\" in *-fsanitize*) echo 'error: no libasan' >&2; exit 1;; esac\nexec cc \"$@\"\n");
  shell("chmod +x plain-cc");
  const Confirmation result = gate(one_line + std::string("compiler = './plain-cc'"), harmless);
  EXPECT_EQ(result.refusal, "");
  EXPECT_THAT(result.warnings, ElementsAre(AllOf(HasSubstr("was not run under"), HasSubstr("no libasan"))));
}

TEST_F(Gate, RunsTheProjectsTestsOnAPatchedCopy) {
  write("tests/run", "touch ran\ngrep -q 'double sink' sum.c || { echo sink is narrow; exit 4; }\n");
  const std::string build = one_line + std::string("test = 'sh tests/run'");
  EXPECT_EQ(gate(build, "s/n - 1/0/").refusal, "");
  EXPECT_THAT(gate(build, harmless).refusal, HasSubstr("'sh tests/run' exited with status 4\n  sink is narrow"));
  EXPECT_FALSE(exists(top / "ran"));
}

} // namespace
} // namespace mixtune
