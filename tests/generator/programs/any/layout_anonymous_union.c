// Named fields and an array share storage.
struct $colour {
  union {
    struct { @real red, green, blue; };
    @real channel[3];
  };
};
void $run(@real *x, int n) {
  struct $colour colour;
  @each(3) colour.channel[i] = x[i];
  x[3] = 0.3 * colour.red + 0.6 * colour.green + 0.1 * colour.blue;
  @show(x[3]);
  @next(x, n);
}
