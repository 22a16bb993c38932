#include "tool/commands/calibrate/calibrate.h"

#include "ga/predict/hardware.h"
#include "support/error.h"
#include "support/process/scratch.h"

#include <gmock/gmock.h>

namespace mixtune {
namespace {

using testing::HasSubstr;

TEST(Calibrate, WritesAProfileThatLoads) {
  const Scratch scratch;
  const std::string file = scratch.path() / "host.toml";
  EXPECT_THAT(calibrate({.out = file}), HasSubstr("mixtune tune --hardware " + file));
  const Hardware hardware = load_hardware(file);
  EXPECT_GT(hardware.gigahertz, 0);
  EXPECT_GT(hardware.scalar.sqrt.fp64, 0);
  EXPECT_GT(hardware.vector.divide.fp32, 0);
  EXPECT_EQ(hardware.memory.size(), 6);
}

TEST(Calibrate, NamesACompilerThatIsMissing) {
  EXPECT_THAT([] { calibrate({.compiler = "no-such-cc"}); }, testing::ThrowsMessage<Error>(HasSubstr("'no-such-cc'")));
}

} // namespace
} // namespace mixtune
