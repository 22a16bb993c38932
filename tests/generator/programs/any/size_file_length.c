// A file's length says how many reals it holds.
void $run(@real *x, int n) {
  FILE *file = fopen("$series.bin", "w+b");
  @each(n) {
    @real sample = 1 + i / 128.0;
    fwrite(&sample, @pick(sizeof sample, sizeof(@real)), 1, file);
  }
  long bytes = ftell(file);
  rewind(file);
  @real *series = @from_void@alloc(bytes);
  int count = bytes / @size(series);
  @exact(count);
  @exact(fread(series, @size(series), count, file));
  fclose(file);
  @next(series, n);
  @merge(series);
  free(series);
}
