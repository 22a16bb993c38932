// Cold code does not pin hot data, and values are followed through any number of calls.
#include "tests/passes/marked_source.h"

#include <fmt/format.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

TEST(ValueFlow, LeavesOnlyWithTheCallThatItEntered) {
  std::string source = "static double f0(double a) { return a; }\n";
  for (int depth = 1; depth < 6; ++depth)
    source += fmt::format("double f{}(double a) {{ static int n; return f{}(a) + n; }}\n", depth, depth - 1);
  source += "void g(int n) { double x = f5(n), y = f5(time(0)); }";
  EXPECT_EQ(pin_of_x("#include <time.h>\n" + source), "");
  source.replace(source.find("f5(n)"), 5, "f5(clock())");
  EXPECT_THAT(pin_of_x("#include <time.h>\n" + source), HasSubstr("clock"));
}

TEST(ValueFlow, CopesWithManyCallsOfOneFunction) {
  std::string source = "double x[64];\nstatic int first(double a) { return a == x[0]; }\n"
                       "int f(int i) { int hits = 0; x[9] = 1e-60;\n";
  for (int call = 0; call < 300; ++call) source += "hits += first(x[i]);\n";
  EXPECT_THAT(pin_of_x(source + "return hits; }"), HasSubstr("1e-60"));
}

} // namespace
} // namespace mixtune
