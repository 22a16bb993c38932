// An array of structs is handed on as an array of reals.
struct $sample { @real real_part, imaginary_part; };
void $run(@real *x, int n) {
  struct $sample samples[MAX_LENGTH];
  @each(n) {
    samples[i].real_part = x[i];
    samples[i].imaginary_part = 3 - x[i];
  }
  @next(@pick((@real *)samples, &samples[0].real_part), n);
  @each(n) x[i] = 0.75 * samples[i].real_part + 0.25 * samples[i].imaginary_part;
  @show(x[1]);
}
