// Two structs begin alike, and one is read as the other.
struct $shape { int kind; @real area; @real weight; };
struct $disc { int kind; @real area; @real weight; @real radius; };
static @real $load(const void *any) {
  const struct $shape *shape = (const struct $shape *)any;
  return 0.5 * (shape->area + shape->weight);
}
void $run(@real *x, int n) {
  struct $disc disc = {1, x[0], x[1], x[2]};
  x[3] = 0.5 * (disc.radius + @pick($load(&disc), ((struct $shape *)&disc)->weight));
  @show(x[3]);
  @next(x, n);
}
