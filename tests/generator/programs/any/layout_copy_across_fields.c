// One memcpy fills several fields.
struct $state { int step; @real density, speed, energy; };
void $run(@real *x, int n) {
  struct $state state = {7, 1, 1, 1};
  @real packed[3] = {x[0], x[1], x[2]};
  memcpy(&state.density, packed, @pick(sizeof packed, 3 * sizeof(@real), 3 * sizeof state.density));
  x[4] = 0.5 * state.density + 0.3 * state.speed + 0.2 * state.energy;
  @show(x[4]);
  @next(x, n);
}
