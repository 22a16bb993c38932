// The second half of a block is promised to be aligned.
void $run(@real *x, int n) {
  @real block[2 * 44] __attribute__((aligned(32)));
  @real *half = (@real *)__builtin_assume_aligned(block + 44, 32);
  @exact((size_t)half % 32);
  @copy(half, x, n);
  @next(half, n);
  @merge(half);
}
