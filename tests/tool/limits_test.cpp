// Input that is very long or very deep is handled, or refused at a stated limit.
#include "support/nesting.h"
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string repeated(const std::string &part, std::size_t times) {
  std::string text;
  while (times-- > 0) text += part;
  return text;
}

std::string program_with_sum(std::size_t terms) {
  return "int printf(const char *, ...);\ndouble f(const double *x) {\n  return x[0]" +
         repeated(" +\n0.5 * x[1]", terms - 1) +
         ";\n}\nint main(void) { double x[2] = {0.5, 1}; printf(\"%g\\n\", f(x)); }\n";
}

TEST_F(Commands, ALongSumIsRewrittenAndAnEndlessOneRefused) {
  write("sum.c", program_with_sum(20'000));
  EXPECT_TRUE(mixtune("apply --uniform fp32 sum.c --in-place").exit.succeeded());
  EXPECT_EQ(shell("grep -c '0.5f \\* x' sum.c && gcc sum.c && ./a.out"), "19999\n10000\n");
  write("sum.c", program_with_sum(50'002));
  EXPECT_THAT(refusal("analyze sum.c"),
              AllOf(testing::StartsWith("status 3"), HasSubstr("sum.c:"), HasSubstr("limit of")));
}

TEST_F(Commands, FilesThatNestTooDeeplyAreRefused) {
  write("deep.toml", "\n" + repeated("a.", 200'000) + "a = 1\n");
  write("library.toml", "[build]\nsources = ['waves.c']\nlibraries = ['deep.toml']\n");
  for (const char *command : {"analyze --config deep.toml", "analyze --config library.toml",
                              "apply waves.c --vector deep.toml", "tune waves.c --rel 1e-3 --hardware deep.toml"})
    EXPECT_THAT(refusal(command),
                AllOf(testing::StartsWith("status 2"), HasSubstr("deep.toml:2"), HasSubstr("limit of 32")))
        << command;
  write("deep.json", R"({"format": 3, "units": [{"pin": )" + repeated("[", 500'000) + repeated("]", 500'000) + "}]}");
  EXPECT_THAT(refusal("apply waves.c --uniform fp32 --model deep.json"), HasSubstr("limit of 32"));
  // Lists in lists, and strings whose pieces are in pieces.
  for (const char *opening : {"\x81", "\x7f", "\x9f"}) {
    write("out/outcome.cbor", repeated(opening, 500'000) + "0");
    EXPECT_THAT(refusal("report --out out"),
                AllOf(testing::StartsWith("status 2"), HasSubstr("outcome.cbor: error: is damaged")));
  }
}

TEST_F(Commands, FlagsThatCannotBeReadAreNotLeftOut) {
  write("Makefile", "waves: waves.c\n\tcc waves.c -o waves -lm\n");
  write("compile_commands.json",
        R"([{"directory": ")" + top.string() + R"(", "file": "waves.c", "command": "cc @gone.rsp -c waves.c"}])");
  write("mixtune.toml", "[build]\ncommand = 'make'\nprogram = 'waves'\ncompile_commands = 'compile_commands.json'\n");
  EXPECT_THAT(refusal("analyze"), AllOf(testing::StartsWith("status 3"), HasSubstr("'@gone.rsp' cannot be read")));
}

TEST(Nesting, OnlyTheDotsOfAKeyCount) {
  const std::string dots = repeated("1.", 99);
  const auto refuses = [](const std::string &text) { return error_of([&] { shallow_toml(text, "f"); }) != "no error"; };
  EXPECT_FALSE(refuses("# " + dots + "\n'" + dots + "' = \"\\\"" + dots + "\"\na = '''\n'" + dots + "''''\nb = [" +
                       repeated("1.5, ", 99) + "]\nc = \"\""));
  for (const char *before : {"a = '\\'\n", "a = \"\"\"x\"\"\"\"\n", "# '\n", "a = \"\"\n"})
    EXPECT_TRUE(refuses(before + ("[" + repeated("'a' . ", 99) + "a]"))) << before;
}

} // namespace
} // namespace mixtune
