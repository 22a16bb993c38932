// Reals go through text and back.
void $run(@real *x, int n) {
  @real parsed[MAX_LENGTH];
  char text[40];
  @each(n) {
    snprintf(text, sizeof text, "%.12g", x[i]);
    @pick(sscanf(text, "%lf", &parsed[i]), parsed[i] = strtod(text, NULL));
  }
  @next(parsed, n);
  @merge(parsed);
}
