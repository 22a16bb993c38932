// Kokkos: views, mirrors, copies, functors and reductions.
#include <Kokkos_Core.hpp>
#include <cstdio>

using Field = Kokkos::View<double **>;

template <class T> struct Total {
  Kokkos::View<T *> values;
  void operator()(int i, T &sum) const { sum += values(i); }
};

struct Largest {
  using value_type = double;
  Field field;
  void operator()(int i, value_type &most) const { most = most > field(i, 1) ? most : field(i, 1); }
  void init(value_type &most) const { most = 0; }
  void join(volatile value_type &most, const volatile value_type &other) const { most = most > other ? most : other; }
};

static void run(int n) {
  Field field("field", n, 2);
  Kokkos::View<double *> weights("weights", n), sums("sums", n);
  Field::HostMirror host = Kokkos::create_mirror_view(field);
  for (int i = 0; i < n; i++) host(i, 0) = host(i, 1) = 1.0 / (1 + i);
  Kokkos::deep_copy(field, host);
  Kokkos::deep_copy(weights, 0.3);
  const double rate = 0.7;
  Kokkos::parallel_for(n, KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&weights(i / 2), rate * field(i, 0)); });
  Kokkos::parallel_scan(n, KOKKOS_LAMBDA(int i, double &before, bool last) {
    before += weights(i);
    if (last) sums(i) = before;
  });
  auto column = Kokkos::subview(field, Kokkos::ALL, 1);
  double dot = 0, least = 0, total = 0, most = 0;
  Kokkos::parallel_reduce("dot", n, KOKKOS_LAMBDA(int i, double &part) { part += column(i) * weights(i); }, dot);
  Kokkos::parallel_reduce(n, KOKKOS_LAMBDA(int i, double &low) { low = sums(i) < low ? sums(i) : low; },
                          Kokkos::Min<double>(least));
  Kokkos::parallel_reduce(n, Total<double>{sums}, total);
  Kokkos::parallel_reduce(n, Largest{field}, most);
  std::printf("%.9g %.9g %.9g %.9g\n", dot, least, total, most);
}

int main() {
  Kokkos::initialize();
  run(12);
  Kokkos::finalize();
}
