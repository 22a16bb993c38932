#include "tests/generator/compose.h"

#include "support/files.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>
#include <set>
#include <sstream>

namespace mixtune::generator {
namespace {

namespace fs = std::filesystem;

/// One program in this many is C++, which takes several times as long to build as C.
constexpr unsigned cpp_period = 10;
constexpr unsigned idioms_dealt = 3;

bool is_cpp(unsigned seed) { return seed % cpp_period == cpp_period - 1; }

Idiom read_idiom(const fs::path &path) {
  Idiom idiom{.name = path.stem(), .text = read_file(path)};
  const std::string divider = "@other_file\n";
  if (const std::size_t at = idiom.text.find(divider); at != std::string::npos) {
    idiom.other_file = idiom.text.substr(at + divider.size());
    idiom.text.erase(at);
  }
  const std::string label = "// flags:";
  if (idiom.text.starts_with(label)) {
    std::istringstream words(idiom.text.substr(label.size(), idiom.text.find('\n') - label.size()));
    idiom.flags.assign(std::istream_iterator<std::string>(words), {});
  }
  return idiom;
}

std::vector<Idiom> read_idioms(const fs::path &folder) {
  std::vector<Idiom> idioms;
  for (const fs::path &path : std::set<fs::path>(fs::directory_iterator(folder), {}))
    idioms.push_back(read_idiom(path));
  return idioms;
}

/// Deals like cards from a deck that is shuffled whenever it runs out, so that all idioms are used equally often.
const Idiom &deal(const std::vector<Idiom> &deck, unsigned card) {
  std::vector<std::size_t> order(deck.size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937(card / deck.size()));
  return deck[order[card % deck.size()]];
}

/// Most programs keep to one spelling of the type, and some mix them.
std::vector<std::string> spellings_of_real(const std::vector<std::string> &all, std::mt19937 &random) {
  return random() % 4 == 0 ? all : std::vector{all[random() % all.size()]};
}

/// Whom idiom `caller` hands its buffers. It calls only later idioms, so every program ends.
std::vector<std::string> callees(const std::vector<std::string> &idioms, std::size_t caller) {
  std::vector<std::string> calls{"smooth(#1, #2)"};
  for (std::size_t later = caller + 1; later < idioms.size(); ++later) {
    calls.insert(calls.end(), 2, idioms[later] + "_run(#1, #2)");
    calls.push_back("apply_to_copy(" + idioms[later] + "_run, #1, #2)");
  }
  return calls;
}

} // namespace

Composer::Composer(const fs::path &folder)
    : any_(read_idioms(folder / "any")), c_(read_idioms(folder / "c")), cpp_only_(read_idioms(folder / "cpp")),
      cuda_(read_idioms(folder / "cuda")), phrases_(parse_phrases(read_file(folder / "frame/phrases.txt"))),
      header_(read_file(folder / "frame/common.h")), main_(read_file(folder / "frame/main.c")) {
  c_.insert(c_.end(), any_.begin(), any_.end());
}

unsigned Composer::covering_count() const {
  const auto hands = [](const std::vector<Idiom> &deck) { return (deck.size() + idioms_dealt - 1) / idioms_dealt; };
  return cpp_period * std::max(hands(cpp_only_), (hands(c_) + cpp_period - 2) / (cpp_period - 1));
}

std::vector<std::string> Composer::idiom_names() const {
  std::vector<std::string> names;
  for (const auto *deck : {&c_, &cpp_only_})
    for (const Idiom &idiom : *deck) names.push_back(idiom.name);
  return names;
}

std::vector<const Idiom *> Composer::choose_idioms(unsigned seed, std::mt19937 &random) const {
  const unsigned hand = is_cpp(seed) ? seed / cpp_period : seed - (seed / cpp_period);
  std::vector<const Idiom *> chosen;
  for (unsigned i = 0; i < idioms_dealt; ++i) {
    const Idiom *idiom = &deal(is_cpp(seed) ? cpp_only_ : c_, (hand * idioms_dealt) + i);
    if (std::ranges::find(chosen, idiom) == chosen.end()) chosen.push_back(idiom);
  }
  if (is_cpp(seed)) chosen.push_back(&any_[random() % any_.size()]);
  std::shuffle(chosen.begin(), chosen.end(), random);
  return chosen;
}

Program Composer::compose(unsigned seed) const {
  std::mt19937 random(seed);
  const bool cpp = is_cpp(seed);
  const std::vector<const Idiom *> idioms = choose_idioms(seed, random);
  return join({.compiler = cpp ? "g++" : "gcc", .flags = {cpp ? "-std=c++17" : "-std=gnu11"}}, idioms,
              cpp ? ".cpp" : ".c", random);
}

Program Composer::compose_cuda(unsigned seed) const {
  std::mt19937 random(seed);
  std::vector<const Idiom *> idioms;
  idioms.reserve(cuda_.size());
  for (const Idiom &idiom : cuda_) idioms.push_back(&idiom);
  std::shuffle(idioms.begin(), idioms.end(), random);
  return join({.compiler = "nvcc"}, idioms, ".cu", random);
}

Program Composer::join(Program program, const std::vector<const Idiom *> &idioms, const std::string &extension,
                       std::mt19937 &random) const {
  for (const Idiom *idiom : idioms) {
    program.idioms.push_back(idiom->name);
    program.flags.insert(program.flags.end(), idiom->flags.begin(), idiom->flags.end());
  }
  Phrases phrases = phrases_;
  phrases["real"] = spellings_of_real(phrases_.at("real"), random);
  if (extension == ".c") phrases["from_void"].emplace_back("");

  const bool spread = random() % 6 == 0;
  std::string header = expand(header_, phrases, "", random);
  std::array<std::string, 2> sources;
  for (std::size_t i = 0; i < idioms.size(); ++i) {
    const std::string prefix = idioms[i]->name + "_";
    const std::size_t file = spread ? random() % 2 : 0;
    phrases["next"] = callees(program.idioms, i);
    header += expand("void $run(@real *x, int n);\n", phrases, prefix, random);
    sources.at(file) += "\n" + expand(idioms[i]->text, phrases, prefix, random);
    sources.at(1 - file) += expand(idioms[i]->other_file, phrases, prefix, random);
  }
  // main() runs each idiom that no other one calls, and some that are called, so that these serve two buffers.
  std::string calls;
  for (const std::string &name : program.idioms) {
    const std::string both = sources[0] + sources[1];
    const bool called = both.find(name + "_run") != both.rfind(name + "_run");
    if (!called || random() % 2 == 0)
      calls += "  " + name + "_run@pick((heap, n), (stack, LENGTH), (global, LENGTH));\n";
  }
  phrases["calls"] = {calls};
  sources[0] += "\n" + expand(main_, phrases, "main_", random);

  program.files["common.h"] = header;
  for (std::size_t file = 0; file < sources.size(); ++file)
    if (!sources.at(file).empty())
      program.files[std::string(file == 0 ? "main" : "other") + extension] =
          "#include \"common.h\"\n" + sources.at(file);
  return program;
}

} // namespace mixtune::generator
