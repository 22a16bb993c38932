// A class template owns a buffer, and a lambda fills it.
template <class T> class $Buffer {
public:
  explicit $Buffer(int n) : data_(new T[n]) {}
  ~$Buffer() { delete[] data_; }
  T &operator[](int i) { return data_[i]; }
  T *data() { return data_; }

private:
  T *data_;
};
void $run(@real *x, int n) {
  $Buffer<@real> buffer(n);
  @real weight = 0.3;
  const auto blend = [@pick(&, =)](@pick(auto, @real) value) { return weight * value + 1.1; };
  @each(n) buffer[i] = blend(x[i]);
  @next(buffer.data(), n);
  @merge(buffer);
}
