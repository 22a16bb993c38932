// An override has to keep its base's signature.
struct $Law {
  virtual @real at(@real) const { return 1; }
};
struct $Linear : $Law {
  @real at(@real value) const @pick(override, /* overrides */) { return 0.5 * value + 0.7; }
};
void $run(@real *x, int n) {
  const $Linear linear;
  const $Law &law = linear;
  @each(n) x[i] = law.at(x[i]);
  @next(x, n);
}
