// Vector types in a struct, which a templated kernel gets by value.
struct $bodies { double2 *place; @real weight; int count; };
template <int Turns> __global__ void $turn($bodies all) {
  for (int t = 0; t < Turns && threadIdx.x < all.count; t++) {
    const double2 old = all.place[threadIdx.x];
    all.place[threadIdx.x] = make_double2(old.y, all.weight * (old.x + old.y));
  }
}
void $run(@real *x, int n) {
  $bodies all = {0, 0.5, n};
  cudaMallocManaged(&all.place, n * sizeof(double2));
  @each(n) all.place[i] = make_double2(x[i], x[0]);
  $turn<@pick(1, 3)><<<1, 64>>>(all);
  cudaDeviceSynchronize();
  @each(n) x[i] = all.place[i].y;
  cudaFree(all.place);
  @next(x, n);
}
