// Writes C programs of many independent kernels, of unequal weight and unequal tolerance for float.
#pragma once

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <random>
#include <string>

namespace mixtune {

/// Stands before each kernel, and before `main`.
constexpr std::string_view kernel_mark = "// ----\n";

struct KernelProgram {
  std::string text;
  std::vector<int> rounds; ///< By kernel: how often `main` has it do its work.
};

/// The same number gives the same kernel in every program. One in six needs double, for one of three reasons. The
/// errors of the others range over two decades.
inline std::string kernel_text(int number) {
  std::mt19937 random(number);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, static_cast<double>(random()) / std::mt19937::max());
  };
  std::string source = fmt::format("{:.4f} + i / 2000.0", between(0.8, 1.2));
  std::string step = "source[i] - state[i] * state[i]";
  std::string update = "+= rate * step";
  std::string term = "state[i]";
  double rate = between(0.003, 0.3);
  if (number % 18 == 5) { // Its steps are too small for float.
    rate = between(1e-9, 1e-7);
    term = fmt::format("(state[i] - 0.5) * {:.3e}", 1 / (rate * 400));
  } else if (number % 18 == 11) { // It follows a small signal on a large offset.
    const double offset = std::round(between(1e4, 1e6));
    source = fmt::format("{:.1f} + i / 263.0", offset);
    step = "source[i] - state[i]";
    rate = between(0.1, 0.3);
    term = fmt::format("state[i] - {:.1f}", offset);
  } else if (number % 18 == 17) { // It is chaotic.
    source = "1.0 + i / 1.0e5";
    step = "source[i] - state[i]";
    update = "= rate * state[i] * step";
    rate = between(3.65, 3.8);
  } else if (number % 3 == 1) {
    step = fmt::format("source[i] * source[i] * {:.4f}", rate);
    update = "= rate * state[i] + step";
    rate = 1 - rate;
  } else if (number % 3 == 2) {
    step = "source[i] / (1.0 + state[i]) - state[i]";
  }
  return fmt::format(R"(__attribute__((noinline)) static void kernel_{}(int rounds) {{
  static double source[512] __attribute__((aligned(64)));
  static double state[512] __attribute__((aligned(64)));
  const double rate = {:.6g};
  while (rounds-- > 0) {{
    for (int i = 0; i < 512; i++) source[i] = {};
    for (int i = 0; i < 512; i++) state[i] = 0.5;
    for (int pass = 0; pass < 400; pass++)
      for (int i = 0; i < 512; i++) {{
        const double step = {};
        state[i] {};
      }}
  }}
  double total = 0.0;
  for (int i = 0; i < 512; i++) total += {};
  printf("%.17e\n", total);
}}
)",
                     number, rate, source, step, update, term);
}

/// Kernels `first` and on, with log-normal weights that `seed` decides.
inline KernelProgram kernel_program(int first, int kernels, unsigned seed) {
  std::mt19937 random(seed);
  std::lognormal_distribution<double> weight(1.5, 0.8);
  KernelProgram program{.text = "#include <stdio.h>\n"};
  std::string calls;
  for (int k = first; k < first + kernels; ++k) {
    program.text += std::string(kernel_mark) + kernel_text(k);
    calls += fmt::format("  kernel_{}({} * argc);\n", k, program.rounds.emplace_back(std::ceil(weight(random))));
  }
  program.text += fmt::format("{}int main(int argc, char **argv) {{\n{}}}\n", kernel_mark, calls);
  return program;
}

} // namespace mixtune
