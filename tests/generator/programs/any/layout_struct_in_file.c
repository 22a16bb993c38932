// A struct is written whole.
struct $header { long long version; @real time, step; };
void $run(@real *x, int n) {
  struct $header header = {3, 1.5, 0.125};
  FILE *file = fopen("$header.bin", "wb");
  fwrite(&header, @pick(sizeof header, sizeof(struct $header)), 1, file);
  fclose(file);
  x[0] = header.time + header.step;
  @next(x, n);
}
