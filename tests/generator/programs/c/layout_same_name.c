// Two files define different structs of one name, and each repeats a struct that they share.
struct $node { @real weight; int id; };
struct $shared { @real low, high; };
@real $middle(struct $shared *range);
void $run(@real *x, int n) {
  struct $node node = {x[0], 3};
  struct $shared range = {x[1], x[2]};
  x[node.id] = 0.5 * (node.weight + $middle(&range));
  @show(x[3]);
  @next(x, n);
}
@other_file
struct $node { int id; @real bias, weight; };
struct $shared { @real low, high; };
@real $middle(struct $shared *range) {
  struct $node node;
  node.id = 1;
  node.bias = range->low;
  node.weight = range->high;
  return 0.5 * (&node.bias)[0] + 0.5 * (&node.bias)[node.id];
}
