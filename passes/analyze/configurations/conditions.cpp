#include "passes/analyze/configurations/conditions.h"

#include <clang/Basic/OperatorPrecedence.h>
#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>

namespace mixtune::analyze {
namespace {

namespace tok = clang::tok;
using llvm::StringRef;

/// Nothing for what only the preprocessor could tell, such as a call of __has_include.
using Value = std::optional<long long>;

struct Term {
  tok::TokenKind kind;
  std::string text;
};
using Terms = std::vector<Term>;

/// By name: a macro's body, or nothing if it is undefined.
using Definitions = std::function<std::optional<Terms>(const std::string &)>;

Value apply_operator(tok::TokenKind kind, Value left, Value right) {
  if (kind == tok::ampamp && (left == 0 || right == 0)) return 0;
  if (kind == tok::pipepipe && (left.value_or(0) != 0 || right.value_or(0) != 0)) return 1;
  if (!left || !right) return std::nullopt;
  const auto a = static_cast<unsigned long long>(*left);
  const auto b = static_cast<unsigned long long>(*right);
  switch (kind) {
  case tok::ampamp: return 1;
  case tok::pipepipe: return 0;
  case tok::equalequal: return a == b;
  case tok::exclaimequal: return a != b;
  case tok::less: return *left < *right;
  case tok::lessequal: return *left <= *right;
  case tok::greater: return *left > *right;
  case tok::greaterequal: return *left >= *right;
  case tok::plus: return a + b;
  case tok::minus: return a - b;
  case tok::star: return a * b;
  case tok::amp: return a & b;
  case tok::pipe: return a | b;
  default: return std::nullopt;
  }
}

Value number_in(StringRef text) {
  long long number = 0;
  return text.rtrim("uUlL").getAsInteger(0, number) ? Value() : number;
}

/// It only proposes: whether an arm is taken is learnt from the preprocessor itself.
class Evaluator {
public:
  Evaluator(llvm::ArrayRef<Term> terms, const Definitions &definitions, int depth = 0)
      : rest_(terms), definitions_(definitions), depth_(depth) {}

  Value expression(int weakest = clang::prec::LogicalOr) {
    Value left = operand();
    while (!rest_.empty()) {
      const tok::TokenKind kind = rest_.front().kind;
      const int binding = clang::getBinOpPrecedence(kind, true, true);
      if (binding < weakest) break;
      rest_ = rest_.drop_front();
      left = apply_operator(kind, left, expression(binding + 1));
    }
    return left;
  }

private:
  static constexpr int deepest_macro = 8;

  bool take(tok::TokenKind kind) {
    const bool found = !rest_.empty() && rest_.front().kind == kind;
    if (found) rest_ = rest_.drop_front();
    return found;
  }

  Value operand() {
    if (take(tok::exclaim)) return apply_operator(tok::equalequal, operand(), 0);
    if (take(tok::minus)) return apply_operator(tok::minus, 0, operand());
    if (take(tok::l_paren)) {
      const Value inner = expression();
      return take(tok::r_paren) ? inner : Value();
    }
    if (rest_.empty()) return std::nullopt;
    const Term &term = rest_.front();
    rest_ = rest_.drop_front();
    return term.kind == tok::raw_identifier ? name(term.text) : number_in(term.text);
  }

  Value name(const std::string &text) {
    const bool has_bracket = take(tok::l_paren);
    const std::string argument = rest_.empty() ? "" : rest_.front().text;
    for (int open = has_bracket ? 1 : 0; open > 0 && !rest_.empty(); rest_ = rest_.drop_front())
      open += (rest_.front().kind == tok::l_paren ? 1 : 0) - (rest_.front().kind == tok::r_paren ? 1 : 0);
    if (text == "defined") {
      if (!has_bracket) take(tok::raw_identifier);
      return definitions_(argument).has_value();
    }
    if (has_bracket || depth_ == deepest_macro) return std::nullopt;
    const std::optional<Terms> body = definitions_(text);
    return body ? Evaluator(*body, definitions_, depth_ + 1).expression() : Value(text == "true");
  }

  llvm::ArrayRef<Term> rest_;
  const Definitions &definitions_;
  int depth_;
};

/// The test as the condition of an #if.
Terms terms_of(const Test &test) {
  if (test.directive == "else") return {{tok::numeric_constant, "1"}};
  Terms terms;
  if (test.directive.ends_with("ndef")) terms.push_back({tok::exclaim, "!"});
  if (test.directive.ends_with("def")) terms.push_back({tok::raw_identifier, "defined"});
  for (const Word &word : test.condition) terms.push_back({word.kind, word.text().str()});
  return terms;
}

class SwitchSearch {
public:
  SwitchSearch(const Arm &arm, clang::Preprocessor &preprocessor, clang::SourceLocation location)
      : preprocessor_(preprocessor), location_(location) {
    for (const Test &test : arm.tests) tests_.push_back(terms_of(test));
  }

  std::optional<Switches> run() {
    std::vector<Turn> turns;
    // The arm's own test comes first, since its macros are the ones that name it.
    for (const Terms &test : llvm::reverse(tests_))
      if (!is_as_wanted(test)) add_turns(test, turns);
    // A reserved name stands for a compiler or a system, which is the last thing to change.
    std::ranges::stable_partition(turns, [](const Turn &turn) { return !turn.name.starts_with('_'); });
    turns.resize(std::min(turns.size(), most_turns));
    for (const Turn &turn : turns)
      if (selects({turn})) return flags();
    for (const auto [position, one] : llvm::enumerate(turns))
      for (const Turn &other : llvm::drop_begin(turns, position + 1))
        if (one.name != other.name && selects({one, other})) return flags();
    return std::nullopt;
  }

private:
  static constexpr std::size_t most_turns = 60;

  struct Turn {
    std::string name;
    Value value; ///< Nothing undefines it.
    bool shows_value = true;
  };

  [[nodiscard]] std::optional<Terms> definition(const std::string &name) const {
    if (const auto turn = std::ranges::find(turned_, name, &Turn::name); turn != turned_.end())
      return turn->value ? std::optional(Terms{{tok::numeric_constant, std::to_string(*turn->value)}}) : std::nullopt;
    const clang::MacroInfo *macro =
        preprocessor_.getMacroDefinitionAtLoc(preprocessor_.getIdentifierInfo(name), location_).getMacroInfo();
    if (macro == nullptr) return std::nullopt;
    Terms body;
    for (const clang::Token &token : macro->tokens())
      body.push_back({token.getIdentifierInfo() != nullptr ? tok::raw_identifier : token.getKind(),
                      preprocessor_.getSpelling(token)});
    return body;
  }

  [[nodiscard]] Value value_of(llvm::ArrayRef<Term> terms) const {
    const Definitions definitions = [&](const std::string &name) { return definition(name); };
    return Evaluator(terms, definitions).expression();
  }

  [[nodiscard]] bool is_as_wanted(const Terms &test) const {
    const Value value = value_of(test);
    return value && (*value != 0) == (&test == &tests_.back());
  }

  bool selects(std::vector<Turn> turns) {
    turned_ = std::move(turns);
    return llvm::all_of(tests_, [&](const Terms &test) { return is_as_wanted(test); });
  }

  void add_turns(const Terms &test, std::vector<Turn> &turns) const {
    llvm::SetVector<long long> values;
    for (const Term &term : test)
      if (const Value value = value_of(term); value > 0) values.insert(*value);
    const bool compares = !values.empty();
    for (const long long value : std::vector(values.begin(), values.end())) {
      values.insert(value - 1);
      values.insert(value + 1);
    }
    values.insert(1);
    values.insert(0);
    for (std::size_t at = 0; at < test.size(); ++at) {
      const std::string &name = test[at].text;
      if (test[at].kind != tok::raw_identifier || name == "defined") continue;
      const bool is_defined = definition(name).has_value();
      if ((at > 0 && test[at - 1].text == "defined") ||
          (at > 1 && test[at - 2].text == "defined" && test[at - 1].text == "("))
        turns.push_back({name, is_defined ? Value() : 1, false});
      else
        for (const long long value : values) turns.push_back({name, value, is_defined || compares});
    }
  }

  [[nodiscard]] Switches flags() const {
    Switches switches;
    for (const auto &[name, value, shows_value] : turned_)
      switches[name] = !value                       ? "-U" + name
                       : name == "_OPENMP"          ? "-fopenmp"
                       : shows_value || *value != 1 ? fmt::format("-D{}={}", name, *value)
                                                    : "-D" + name;
    return switches;
  }

  clang::Preprocessor &preprocessor_;
  clang::SourceLocation location_;
  std::vector<Terms> tests_;
  std::vector<Turn> turned_;
};

} // namespace

bool is_dead(const Arm &arm) {
  const Definitions unknown = [](const std::string &) { return std::optional(Terms()); };
  return llvm::any_of(arm.tests, [&](const Test &test) {
    const Terms terms = terms_of(test);
    if (std::ranges::count(terms, "defined", &Term::text) > 0) return false;
    const Value value = Evaluator(terms, unknown).expression();
    return value && (*value != 0) != (&test == &arm.tests.back());
  });
}

std::optional<Switches> switches_for(const Arm &arm, clang::Preprocessor &preprocessor,
                                     clang::SourceLocation location) {
  return SwitchSearch(arm, preprocessor, location).run();
}

} // namespace mixtune::analyze
