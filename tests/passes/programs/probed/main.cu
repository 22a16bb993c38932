// Every statement rounds, and every result is printed exactly. With no argument, all of it runs on the host.
#include <cmath>
#include <cstdio>

struct Spring {
  double stiffness, rest;
  __host__ __device__ double force(double length) const { return stiffness * (rest - length); }
};

__host__ __device__ double soften(double x, double by) { return x / sqrt(x * x + by); }

__host__ __device__ void smooth(double *field, int n, double rate) {
  double previous = field[0];
  for (int i = 1; i < n - 1; i++) {
    double here = field[i];
    field[i] += rate * (previous - 2 * here + field[i + 1]);
    previous = here;
  }
}

int main(int argc, char **) {
  double heat[32], lengths[32];
  Spring spring{argc / 3.0, argc / 7.0};
  for (int i = 0; i < 32; i++) {
    heat[i] = 1.0 / (i + 3);
    lengths[i] = -heat[i] * 0.7;
  }
  double rate = argc / 11.0, total = 0, product = 1;
  for (int step = 0; step < 5; step++) smooth(heat, 32, rate);
  for (int i = 0; i < 32; i++) {
    total += spring.force(lengths[i]);
    total -= soften(heat[i], rate);
    product *= heat[i] + 1.1;
  }
  std::printf("%a %a %a\n", total, product, heat[9]);
}
