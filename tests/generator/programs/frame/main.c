static @real global[LENGTH];

int main(void) {
  int n = @pick(8, 9, 16, 23, 31, 40);
  @real stack[LENGTH];
  @new(heap, n);
  @each(n) heap[i] = 1.01 + (i * 7 % 11) / 11.3;
  @each(LENGTH) stack[i] = 1.03 + (i * 5 % 13) / 13.7;
  @each(LENGTH) global[i] = 1.97 - (i * 3 % 7) / 7.1;
@calls
  @each(n) @show(heap[i]);
  @each(LENGTH) @show(stack[i] + 2 * global[i]);
  free(heap);
  return 0;
}
