// Unformatted records, as gfortran writes them.
#include "tests/tool/compare/results.h"

namespace mixtune {
namespace {

using testing::HasSubstr;

class Fortran : public Results {
protected:
  void build(const std::string &flags) {
    write_file(scratch.path() / "p.f90", R"(
real(8) :: u(4) = 1.5d0
read *, u(3)
open(10, file='u.dat', form='unformatted')
write(10) 'heat ', 4, 2
do step = 1, 2
  write(10) int(step), 0.5 * step
  write(10) u * step
end do
end
)");
    shell("gfortran -w p.f90 " + flags);
  }

  std::string written(const std::string &third_value) {
    shell("echo " + third_value + " | ./a.out");
    return read_file(scratch.path() / "u.dat");
  }

  const Check steps{
      .source = "u.dat", .rel = 1e-6, .records = {"5*char 2*int32", "repeat", "int32, float32", "float64"}};

private:
  void shell(const std::string &command) {
    const Captured done = capture({.arguments = shell_command(command), .directory = scratch.path()}, true);
    ASSERT_TRUE(done.exit.succeeded()) << done.output;
  }
};

TEST_F(Fortran, ReadsEitherByteOrderLongLengthsAndPieces) {
  build("");
  const std::string original = written("1.5");
  for (const char *flags : {"-fconvert=big-endian -fmax-subrecord-length=7", "-frecord-marker=8"}) {
    build(flags);
    const Comparison comparison = compare(steps, original, written("1.75"));
    EXPECT_EQ(comparison.compared, 14) << flags;
    EXPECT_EQ(comparison.failed, 2) << flags;
    EXPECT_THAT(comparison.reason, HasSubstr("u.dat:record 3[2]: 'record 3' is 1.75")) << flags;
  }
}

TEST_F(Fortran, SaysWhatDoesNotFit) {
  build("");
  const std::string whole = written("1.5");
  const Reference original = reference(steps, whole, whole);
  for (std::size_t size = 0; size < whole.size(); ++size)
    EXPECT_FALSE(original.compare(run(whole.substr(0, size), steps))[0].passed) << size;
  const auto with = [&](std::vector<std::string> records) {
    return refusal({.source = "u.dat", .rel = 1e-6, .records = std::move(records)}, whole, whole);
  };
  EXPECT_THAT(with({}), HasSubstr("give the check 'records'"));
  EXPECT_THAT(with({"float64"}), HasSubstr("ends within"));
  EXPECT_THAT(with({"5*char 1*int32"}), HasSubstr("is longer than"));
  EXPECT_THAT(with({"5*char 3*int32"}), HasSubstr("is shorter than"));
  EXPECT_THAT(with({"real*8"}), HasSubstr("no list of types"));
  EXPECT_THAT(with({"char", "repeat"}), HasSubstr("must be followed"));
}

} // namespace
} // namespace mixtune
