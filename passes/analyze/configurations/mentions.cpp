#include "passes/analyze/configurations/mentions.h"

#include <llvm/ADT/StringSet.h>

namespace mixtune::analyze {
namespace {

using llvm::StringRef;

bool is_among(StringRef word, std::initializer_list<StringRef> words) { return llvm::is_contained(words, word); }

/// The tokens around one name, such as `&a.b[i]->name[j]`.
class Surroundings {
public:
  Surroundings(Words words, std::size_t name) : words_(words), name_(name), begin_(name), end_(name + 1) {
    while (is_among(word(begin_ - 1), {".", "->", "::"}) && begin_ > 1) {
      begin_ -= 2;
      while (is_among(word(begin_), {")", "]"})) begin_ = std::max<std::size_t>(opening(begin_), 1) - 1;
    }
    for (; is_among(word(end_), {"[", "("}); end_ = past_brackets(words, end_)) ++levels_;
    for (; word(begin_ - 1) == "*" && !is_operand(begin_ - 2); --begin_) ++levels_;
    // `(*p)[i]` and `((m)->data)` are the same without their brackets.
    while (word(begin_ - 1) == "(" && word(end_) == ")" && !is_operand(begin_ - 2) && word(begin_ - 2) != "sizeof") {
      --begin_;
      for (++end_; word(end_) == "["; end_ = past_brackets(words, end_)) ++levels_;
    }
  }

  [[nodiscard]] bool is_member() const { return is_among(word(name_ - 1), {".", "->"}); }
  [[nodiscard]] bool leads_on() const { return is_among(word(end_), {".", "->"}); }
  [[nodiscard]] int levels() const { return levels_; }

  [[nodiscard]] bool is_measured() const {
    std::size_t before = begin_ - 1;
    while (is_among(word(before), {"(", "struct"})) --before;
    return word(before) == "sizeof";
  }

  /// By `&`, or by a reference that is declared for it.
  [[nodiscard]] bool is_addressed() const {
    const bool after_cast = word(begin_ - 2) == ")" && word(begin_ - 3) == "*";
    return (word(begin_ - 1) == "&" && (!is_operand(begin_ - 2) || after_cast)) ||
           (word(begin_ - 1) == "=" && word(begin_ - 3) == "&" && word(begin_ - 5) != "const");
  }

  /// The function that it is a whole argument of.
  [[nodiscard]] StringRef callee() const {
    return is_among(word(begin_ - 1), {"(", ","}) && is_among(word(end_), {")", ","}) ? enclosing_call(begin_) : "";
  }

  /// As in `alloc(n * sizeof *p)`. Any other size may be that of a record in a file.
  [[nodiscard]] bool sizes_allocation() const {
    std::size_t size = begin_;
    while (word(size) != "sizeof") --size;
    return (levels_ > 0 || word(begin_ - 1) == "struct") && allocates(enclosing_call(size));
  }

  /// Whether a pointer or a container is used in a way that any format allows.
  [[nodiscard]] bool is_harmless_for_buffer() const {
    const StringRef before = word(begin_ - 1);
    const StringRef after = word(end_);
    if (callee().contains_insensitive("free") || callee() == "if" || before == "!" || before == "delete" ||
        (before == "]" && word(begin_ - 3) == "delete"))
      return true;
    if (leads_on()) return is_among(word(end_ + 1), {"size", "empty", "clear", "resize", "reserve"});
    if (is_among(after, {"==", "!=", "="}) && is_among(word(end_ + 1), {"NULL", "nullptr", "0"})) return true;
    if (after != "=" || !allocates(word(end_ + 1)) || word(end_ + 2) != "(") return false;
    // `p = alloc(n * sizeof *p)`
    for (std::size_t at = end_ + 2, end = past_brackets(words_, at); at < end; ++at)
      if (word(at) == word(name_)) return true;
    return false;
  }

  [[nodiscard]] bool has_body() const { return word(end_) == "{"; }
  [[nodiscard]] bool is_extern() const {
    std::size_t at = begin_;
    while (!is_among(word(at), {"", ";", "{", "}", "(", "extern"})) --at;
    return word(at) == "extern";
  }

  [[nodiscard]] bool is_called() const { return word(name_ + 1) == "("; }

  /// Whether a type stands before it, at the start of a statement or of a parameter.
  [[nodiscard]] bool is_declared() const {
    std::size_t type = begin_ - 1;
    while (is_among(word(type), {"*", "&"})) --type;
    if (type >= words_.size() || !words_[type].is_name() || !is_operand(type) || word(type) == "new") return false;
    return type == begin_ - 1 || is_among(word(type - 1), {"", ";", "{", "}", "const"}) ||
           is_among(word(type), {"float", "double", "int", "char"});
  }

private:
  static bool allocates(StringRef function) { return function.contains_insensitive("alloc"); }

  /// Empty outside the text, on either side.
  [[nodiscard]] StringRef word(std::size_t at) const { return at < words_.size() ? words_[at].text() : ""; }

  [[nodiscard]] bool is_operand(std::size_t at) const {
    if (at >= words_.size() || is_among(word(at), {"return", "else", "sizeof", "delete"})) return false;
    return words_[at].is_name() || words_[at].kind == clang::tok::numeric_constant || is_among(word(at), {")", "]"});
  }

  /// The bracket that is open at a word, or that the word closes.
  [[nodiscard]] std::size_t opening(std::size_t at) const {
    for (int depth = 1; at > 0 && word(at) != ";";) {
      --at;
      depth += (is_among(word(at), {")", "]"}) ? 1 : 0) - (is_among(word(at), {"(", "["}) ? 1 : 0);
      if (depth == 0) break;
    }
    return at;
  }

  [[nodiscard]] StringRef enclosing_call(std::size_t at) const {
    const std::size_t open = opening(at);
    return word(open) == "(" ? word(open - 1) : "";
  }

  Words words_;
  std::size_t name_;
  std::size_t begin_;
  std::size_t end_;
  int levels_ = 0;
};

} // namespace

class Mentions::Scan {
public:
  Scan(const Mentions &mentions, const Passage &passage, const std::set<FileId> &visible, bool only_first)
      : mentions_(mentions), index_(mentions.index_), file_(passage.file), visible_(visible), only_first_(only_first) {
    if (passage.text.empty()) return;
    scan(passage.text, 0);
    for (const Words body : passage.bodies) scan(body, passage.text.front().line);
  }

  std::vector<Mention> found;

private:
  /// `line` is that of the macro's use, or 0 for text that is no macro's body.
  void scan(Words words, int line) {
    for (std::size_t at = 0; at < words.size() && (!only_first_ || found.empty()); ++at) {
      const Word &word = words[at];
      if (!word.is_name()) continue;
      const int here = line == 0 ? word.line : line;
      for (auto [alias, end] = mentions_.aliases_.equal_range(word.text()); alias != end; ++alias)
        if (visible_.contains(alias->second.first)) found.push_back({.line = here, .alias = alias->second.second});
      if (line == 0 && word.in_directive) continue;
      judge(words, at, here);
      const llvm::ArrayRef<Words> bodies = mentions_.macros_.bodies(word.text());
      if (!bodies.empty() && expanded_.insert(word.text()).second)
        for (const Words body : bodies) scan(body, here);
    }
  }

  [[nodiscard]] llvm::ArrayRef<Named> named(StringRef name, FileId file) const {
    const auto entry = index_.names.find({name.str(), file});
    return entry == index_.names.end() ? llvm::ArrayRef<Named>() : llvm::ArrayRef(entry->second);
  }

  void judge(Words words, std::size_t at, int line) {
    const StringRef name = words[at].text();
    const llvm::ArrayRef<Named> locals = file_ == none ? llvm::ArrayRef<Named>() : named(name, file_);
    const llvm::ArrayRef<Named> others = named(name, none);
    if (locals.empty() && others.empty()) return;
    const Surroundings use(words, at);
    const std::size_t before = found.size();
    for (const Named &local : locals)
      if (!use.is_member() && local.first_line <= line && line <= local.last_line) add(local, use, line);
    if (found.size() > before) return;
    if (use.is_declared() && !use.is_called()) own_names_.insert(name);
    const bool is_hidden = !use.is_member() && own_names_.contains(name);
    for (const Named &other : others) {
      const bool is_meant = other.kind == NameKind::function ? use.is_called() || !is_hidden
                            : other.kind == NameKind::field  ? use.is_member() || (other.in_class && !is_hidden)
                                                             : !use.is_member();
      if (is_meant && (visible_.contains(other.place.file) || (other.kind == NameKind::global && use.is_extern())))
        add(other, use, line);
    }
  }

  /// A value is converted wherever it is passed, unless the function wants just its type.
  [[nodiscard]] bool needs_exact_type(StringRef function) const {
    return is_among(function, {"min", "max", "swap"}) ||
           (!function.empty() &&
            llvm::any_of(named(function, none), [](const Named &each) { return each.by_reference; }));
  }

  [[nodiscard]] bool depends_on_format(const Named &variable, const Surroundings &use) const {
    if (use.is_measured()) return !use.sizes_allocation();
    if (use.is_declared() && !use.is_member()) return true;
    if (use.levels() < variable.levels) return !use.is_harmless_for_buffer();
    return use.is_addressed() || needs_exact_type(use.callee());
  }

  void add(const Named &named, const Surroundings &use, int line) {
    Mention mention{.line = line};
    if (named.kind == NameKind::function) {
      const bool is_only_called = use.is_called() && !use.is_declared() && !use.has_body();
      (is_only_called ? mention.passed : mention.slots) = named.buffers;
      if (!is_only_called) llvm::append_range(mention.slots, named.values);
    } else if (named.record != none) {
      if (use.leads_on() || !use.is_measured()) return;
      if (!use.sizes_allocation()) mention.slots = index_.facts.records[named.record].fields;
    } else if (depends_on_format(named, use)) {
      mention.slots = {named.slot};
    }
    found.push_back(std::move(mention));
  }

  const Mentions &mentions_;
  const Index &index_;
  FileId file_;
  const std::set<FileId> &visible_;
  bool only_first_;
  llvm::StringSet<> expanded_;
  llvm::StringSet<> own_names_; ///< The variables that the text declares itself.
};

Mentions::Mentions(const Index &index, const MacroTable &macros) : index_(index), macros_(macros) {
  for (const auto &[key, alias] : index.aliases) aliases_.emplace(key.second, std::pair(key.first.file, alias));
}

bool Mentions::any(const Passage &passage, const std::set<FileId> &visible) const {
  return !Scan(*this, passage, visible, true).found.empty();
}

std::vector<Mention> Mentions::all(const Passage &passage, const std::set<FileId> &visible) const {
  return Scan(*this, passage, visible, false).found;
}

} // namespace mixtune::analyze
