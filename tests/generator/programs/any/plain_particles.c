// Structs are allocated, copied and passed by value.
typedef struct { @real position[2], mass; int id; } $particle;
static $particle $moved($particle particle, @real to) {
  particle.position[1] = 0.5 * (particle.mass + to);
  return particle;
}
void $run(@real *x, int n) {
  $particle *all = ($particle *)@alloc(n * @pick(sizeof *all, sizeof($particle))), saved[MAX_LENGTH];
  memset(all, 0, n * sizeof *all);
  @each(n) all[i].mass = x[i];
  @each(n) all[i] = $moved(all[i], x[0]);
  memcpy(saved, all, n * sizeof($particle));
  free(all);
  @each(n) x[i] = saved[i].position[0] + saved[i].position[1];
  @next(x, n);
}
