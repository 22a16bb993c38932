// Every 16-bit value converts exactly, and every tie and its neighbours round to nearest even.
#include "support/process/process.h"
#include "support/process/scratch.h"

#include <gtest/gtest.h>

namespace mixtune {
namespace {

TEST(Conversions, HoldForAllValuesWithEachCompiler) {
  for (const std::string compiler :
       {"gcc -std=c99 -O0 -fsanitize=undefined -fno-sanitize-recover=all", "gcc -O3 -march=native",
        MIXTUNE_CLANG " -O2", MIXTUNE_CLANG " -O3 -march=native", "g++ -x c++ -std=c++11 -O2",
        MIXTUNE_CLANG " --driver-mode=g++ -x c++ -O2 -march=native"}) {
    const Scratch folder;
    const Captured run =
        capture({.arguments = shell_command(compiler + " -Wall -Wextra -Wpedantic -Werror -I \"$TOP/runtime\" "
                                                       "\"$TOP/tests/passes/programs/conversions.c\" -lm && ./a.out"),
                 .directory = folder.path(),
                 .environment = {{"TOP", MIXTUNE_SOURCE_DIR}}},
                true);
    EXPECT_EQ(run.output, "65536 1\n65536 1\n") << compiler;
  }
}

} // namespace
} // namespace mixtune
