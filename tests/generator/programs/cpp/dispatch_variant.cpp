// The type of a value chooses a variant's alternative.
#include <variant>
void $run(@real *x, int n) {
  @real gain = x[0];
  std::variant<@pick(int, float), @real> setting = gain;
  @exact(setting.index());
  if (auto *held = std::get_if<@real>(&setting)) x[1] = *held;
  @next(x, n);
}
