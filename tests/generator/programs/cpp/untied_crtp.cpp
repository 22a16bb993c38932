// A base calls a method of the class that derives from it.
template <class Derived> struct $Filter {
  void apply(@real *values, int n) { @each(n) values[i] = static_cast<Derived *>(this)->at(values[i]); }
};
struct $Damping : $Filter<$Damping> {
  @real rate = 0.4;
  @real at(@real value) const { return rate * value + 0.9; }
};
void $run(@real *x, int n) {
  $Damping().apply(x, n);
  @next(x, n);
}
