// One of each kind of edit that a model of format 3 held as text.
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <vector>

struct Place { double at[2][2]; char tag[3]; };
struct Entry { int id; double amount; Place places[2]; };
typedef double Row[3];

template <class T> T halved(T value) { return value * 0.55; }

static double total(const double *values, int count) {
  double sum = 0, last = 0;
  for (int i = 0; i < count; i++) sum += last = values[i];
  return sum + last;
}

int main(int argc, char **) {
  Entry entry = {7, 0.1 * argc, {{{{0.2, 0.3}, {0.4, 0.5}}, "ab"}, {{{0.6, 0.7}, {0.8, 0.9}}, "cd"}}}, again = {};
  double rates[4] = {0.1, 0.2, 0.3, 0.7}, copied[4], rate = 0;
  Row row = {0.3, 0.6, 0.9};
  std::sscanf("0.35", "%lf", &rate);
  auto scaled = std::pow(rate, 2) + std::pow(rate, argc) * M_PI;
  std::memcpy(copied, rates, sizeof rates);
  {
    std::ofstream out("ledger.bin", std::ios::binary);
    out.write(reinterpret_cast<const char *>(&entry), sizeof entry);
    out.write(reinterpret_cast<const char *>(copied), sizeof copied);
  }
  std::FILE *file = std::fopen("ledger.bin", "rb");
  if (std::fread(&again, sizeof again, 1, file) != 1) return 1;
  std::fseek(file, sizeof entry + sizeof rate, SEEK_SET);
  if (std::fread(row, sizeof *row, 3, file) != 3) return 1;
  std::printf("%ld %d %s\n", std::ftell(file), again.id, again.places[1].tag);
  std::printf("%.17g %.17g %.17g\n", again.amount, again.places[1].at[1][0], scaled);
  std::printf("%.17g %.17g %.17g\n", total(rates, 4), total(row, 3), halved(rate) + halved(1.5f) + sqrt(copied[3]));
}
