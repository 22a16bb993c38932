// Every statement rounds, and every result is printed exactly.
#include <cmath>
#include <cstdio>
#include <vector>

#define BLEND(a, b, weight) ((a) * (weight) + (b) * 0.7)

namespace model {

struct Spring {
  double stiffness, rest;
  double force(double length) const { return stiffness * (rest - length); }
};

double soften(double x, double by) { return x / std::sqrt(x * x + by); }

} // namespace model

static void smooth(double *field, int n, double rate) {
  double previous = field[0];
  for (int i = 1; i < n - 1; i++) {
    double here = field[i];
    field[i] += rate * (previous - 2 * here + field[i + 1]);
    previous = here;
  }
}

static void stretch(double *field, int n, double factor) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < n; i++) {
    double grown = field[i] * factor;
    field[i] = grown / 1.1 + 0.3;
  }
}

int main(int argc, char **) {
  double heat[32], salt[32];
  std::vector<double> lengths(32);
  model::Spring spring{argc / 3.0, argc / 7.0};
  for (int i = 0; i < 32; i++) {
    heat[i] = 1.0 / (i + 3);
    salt[i] = 2.0 / (i + 7);
    lengths[i] = -heat[i] * salt[i];
  }
  double rate = argc / 11.0, total = 0, product = 1;
  for (int step = 0; step < 5; step++) {
    smooth(heat, 32, rate);
    smooth(salt, 32, rate);
    stretch(heat, 32, rate);
    stretch(salt, 32, rate);
  }
  for (int i = 0; i < 32; i++) {
    total += spring.force(lengths[i]);
    total -= model::soften(heat[i], rate);
    product *= salt[i] > heat[i] ? salt[i] : BLEND(heat[i], salt[i], rate);
  }
  std::printf("%a %a %a %a\n", total, product, heat[9], salt[20]);
}
