// Several sums in one loop, whose length is no multiple of anything.
void $run(@real *x, int n) {
  double sum = 0, squares = 1;
  for (int round = 0; round < 2; round++)
    for (int i = @pick(0, 3); i @pick(<, <=) 31 * n; @pick(i++, ++i, i += 1)) {
      const @real each = x[i % n];
      @pick(sum += each, sum = sum + each);
      if (i % 3) squares += each * each;
    }
  @show(squares);
  x[0] = 1 + sum / squares / 4;
  @next(x, n);
}
