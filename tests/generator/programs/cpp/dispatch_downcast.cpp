// A base pointer is cast down to an instance of a template.
struct $Field { virtual ~$Field() = default; };
template <class T> struct $Typed : $Field { T values[MAX_LENGTH]; };
void $run(@real *x, int n) {
  auto *made = new $Typed<@real>;
  @copy(made->values, x, n);
  $Field *field = made;
  auto *found = @pick(dynamic_cast, static_cast)<$Typed<@real> *>(field);
  @exact(found != nullptr);
  if (found) {
    @next(found->values, n);
    @merge(found->values);
  }
  delete field;
}
