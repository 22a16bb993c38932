// Seeks to a real in a file.
void $run(@real *x, int n) {
  @real table[MAX_LENGTH], tail[4];
  @each(n) table[i] = 2 - i / 64.0;
  FILE *file = fopen("$table.bin", "w+b");
  fwrite(table, @size(table), n, file);
  @pick(fseek(file, (n - 4) * @size(table), SEEK_SET), fseek(file, -4 * (long)@size(tail), SEEK_END));
  @exact(fread(tail, @size(tail), 4, file));
  @exact(ftell(file));
  fclose(file);
  @each(4) table[i] = tail[i];
  @next(table, n);
  @merge(table);
}
