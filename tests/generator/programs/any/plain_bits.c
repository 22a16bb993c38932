// The bits of an exact value are read as an integer.
void $run(@real *x, int n) {
  @real power = n;
  unsigned long long bits;
  @pick(memcpy(&bits, &power, sizeof bits), bits = *(unsigned long long *)&power);
  @exact(bits >> 48);
  @next(x, n);
}
