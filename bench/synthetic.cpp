// Compares the strategies on random programs that build and run nothing, so that many seeds take little time.
#include "tests/ga/additive.h"

#include <fmt/format.h>

namespace {

using namespace mixtune;

constexpr int seeds = 10;
constexpr int most_candidates = 40;

void compare(int kernels, const std::string &strategy, int most_emulated, bool gives_sizes) {
  double share = 0;
  double runs = 0;
  double emulated = 0;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    AdditiveProgram program(kernels, seed);
    program.most_emulated = most_emulated;
    program.gives_sizes = gives_sizes;
    const SearchOptions options{.strategy = strategy, .seed = seed, .max_candidates = most_candidates};
    share += program.share_of_gain(search(program.sketch.problem(), program, options));
    runs += program.runs;
    emulated += program.emulated;
  }
  fmt::print("| {} | {}{}{} | {:.0f}% | {:.0f} | {:.0f} |\n", kernels, strategy,
             most_emulated == 0 ? ", no emulation" : "", gives_sizes ? "" : ", pass or fail only", 100 * share / seeds,
             runs / seeds, emulated / seeds);
  (void)std::fflush(stdout);
}

} // namespace

int main() {
  constexpr int usual = 80;
  fmt::print("| Kernels | Strategy | Share of an informed gain | Candidates | Emulated |\n|---|---|---|---|---|\n");
  for (const int kernels : {8, 32, 128}) {
    for (const std::string &strategy : strategy_names())
      if (strategy != "exhaustive") compare(kernels, strategy, usual, true);
    compare(kernels, "ga", 0, true);
    compare(kernels, "ga", usual, false);
  }
}
