// Real programs print their clocks and sizes under labels that give nothing away.
#include "tests/tool/commands.h"

namespace mixtune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Tracing : public Commands {
protected:
  /// What `check` says about narrowing everything in a program whose main() ends with `ending`.
  std::string checked(const std::string &ending, const std::string &flags = "", const std::string &top_level = "") {
    write("a.cpp", R"(#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
)" + top_level + R"(
int main() {
  const int n = 1 << 18;
  const size_t bytes = n * sizeof(double);
  double *u = (double *)malloc(bytes);
  for (int i = 0; i < n; i++) u[i] = 1.0 / (1 + i % 7);
  printf("u %.9f\n", u[n - 2]);
)" + ending + "\n}\n");
    write("v.toml", "format = 1\n[variables]\n'a.cpp::main::u' = { original = 'fp64', format = 'fp32' }\n");
    const Captured run = mixtune("check --vector v.toml --rel 1e-6 a.cpp -- -O1 " + flags);
    return "status " + std::to_string(run.exit.code) + "\n" + run.output + run.errors;
  }

  static auto leaves_out(const std::string &label, const std::string &reason) {
    return testing::ContainsRegex("'" + label + "'[^\n]*" + reason);
  }
};

TEST_F(Tracing, EveryKindOfClockIsFoundEvenIfItPrintsZero) {
  const std::string said = checked(R"(
    const auto start = std::chrono::steady_clock::now();
    const double omp = omp_get_wtime();
    const time_t whole = time(0);
    timeval before, after;
    gettimeofday(&before, 0);
    gettimeofday(&after, 0);
    rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    tms ticks;
    times(&ticks);
    printf("alpha %.0f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    printf("beta %.0f\ngamma %ld\n", omp_get_wtime() - omp, (long)(time(0) - whole));
    printf("delta %ld\nzeta %ld\n", (long)(after.tv_sec - before.tv_sec), (long)(clock() / CLOCKS_PER_SEC));
    printf("eta %ld\ntheta %ld\n", (long)usage.ru_utime.tv_sec, (long)(ticks.tms_utime / 100));
    printf("iota %ld\nlost 0\n%s", usage.ru_maxrss >> 15, ctime(&whole));)",
                                   "-fopenmp", "#include <omp.h>");
  EXPECT_THAT(said, AllOf(HasSubstr("status 0"), Not(HasSubstr("'lost'"))));
  for (const char *label : {"alpha", "beta", "gamma", "delta", "zeta", "eta", "theta", "iota"})
    EXPECT_THAT(said, HasSubstr(std::string("'") + label + "'"));
}

TEST_F(Tracing, ASizeIsLeftOutHoweverItIsPrinted) {
  const std::string said = checked(R"(
    const size_t kibibytes = bytes >> 10;
    printf("alpha %zu\nbeta %.2f\n", kibibytes, bytes / 1e6);
    std::cout << "gamma " << bytes << "\ncells " << n << "\n";)");
  EXPECT_THAT(said,
              AllOf(HasSubstr("status 0"), leaves_out("alpha", "size in bytes"), leaves_out("beta", "size in bytes"),
                    leaves_out("gamma", "size in bytes"), Not(HasSubstr("'cells'"))));
}

TEST_F(Tracing, AResultThatSharesAPrintWithASizeIsCompared) {
  EXPECT_THAT(checked(R"(show("thirds", (long)(u[2] * 3e15)); show("bytes", bytes);)", "",
                      R"(void show(const char *name, long value) { printf("%s %ld\n", name, value); })"),
              Not(HasSubstr("not compared")));
}

TEST_F(Tracing, ALimitOnWallTimeHidesNoResult) {
  EXPECT_THAT(checked(R"(
    const time_t start = time(0);
    long double error = 0;
    for (int step = 0; step < 1000 && time(0) - start < 600; step++) error += u[2] - 1.0L / 3 + 1e-12L;
    printf("Elapsed time %.9Le\n", error);)"),
              AllOf(HasSubstr("status 1"), HasSubstr("'Elapsed time' is")));
}

TEST_F(Tracing, AGpusTimerIsMarkedInTheSource) {
  write("../toolkit/events.h", "inline int cudaEventElapsedTime(float *ms, int, int) { *ms = 0.25f; return 0; }\n");
  EXPECT_THAT(checked(R"(float ms; CHECK(cudaEventElapsedTime(&ms, 0, 0)); printf("alpha %.2f\n", ms);)",
                      "-isystem ../toolkit", "#include <events.h>\n#define CHECK(call) if ((call) != 0) abort()"),
              leaves_out("alpha", "wall-clock time"));
}

TEST_F(Tracing, SaysThatAStaticProgramCannotBeTraced) {
  EXPECT_THAT(checked("", "-static"), AllOf(HasSubstr("status 0"), HasSubstr("could not trace")));
}

} // namespace
} // namespace mixtune
