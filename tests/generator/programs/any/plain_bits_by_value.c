// An id travels in a buffer of reals, and is only ever copied by value.
static double $pack(long long id) {
  double bits;
  memcpy(&bits, &id, 8);
  return bits;
}
static long long $unpack(double bits) {
  union { double bits; long long id; } both;
  both.bits = bits;
  return both.id;
}
void $run(@real *x, int n) {
  double sent[2], received[2];
  sent[0] = $pack(1000003LL * n);
  sent[1] = x[0];
  @each(2) received[i] = sent[i];
  @exact($unpack(received[0]));
  x[0] = 0.5 * (x[0] + received[1]);
  @next(x, n);
}
