// A Fortran record: the byte count stands before and after the data.
void $run(@real *x, int n) {
  @new(data, n);
  @each(n) data[i] = 1 + i / 64.0;
  FILE *file = fopen("$record.bin", "wb");
  unsigned marker = n * @size(data);
  fwrite(&marker, sizeof marker, 1, file);
  @pick(fwrite(data, 1, marker, file), fwrite(data, @size(data), n, file));
  fwrite(&marker, sizeof marker, 1, file);
  fclose(file);
  @next(data, n);
  @merge(data);
  free(data);
}
