#include "tool/report/source_marks.h"

#include "support/words.h"

#include <algorithm>
#include <map>
#include <re2/re2.h>
#include <set>

namespace mixtune {

namespace {

/// Lines end as they do for Clang, which numbered them.
std::vector<std::string_view> source_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
  }
  return lines;
}

/// The tokens of C or C++, without comments. Each is known by its index.
class SourceTokens {
public:
  explicit SourceTokens(std::string_view text) {
    static const RE2 token(R"((//[^\r\n]*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|)"
                           R"(\d[\w.']*|[\w$\x80-\xff]+|->|::|\+\+|--|[-+*/=!<>]=|\S))",
                           RE2::Latin1);
    re2::StringPiece rest(text.data(), text.size());
    for (re2::StringPiece found; RE2::FindAndConsume(&rest, token, &found);)
      if (const std::string_view each(found.data(), found.size()); !each.starts_with("//") && !each.starts_with("/*"))
        tokens_.push_back(each);

    std::vector<int> open;
    for (int t = 0; t < std::ssize(tokens_); ++t) {
      partners_.push_back(t);
      if (is(t, {"(", "["})) open.push_back(t);
      if (!is(t, {")", "]"}) || open.empty()) continue;
      std::swap(partners_[t], partners_[open.back()]);
      open.pop_back();
    }
  }

  std::string_view operator[](int t) const { return t < 0 || t >= std::ssize(tokens_) ? "" : tokens_[t]; }

  [[nodiscard]] bool is(int t, std::initializer_list<std::string_view> texts) const {
    return is_one_of((*this)[t], texts);
  }

  [[nodiscard]] bool is_name(int t) const {
    const auto first = static_cast<unsigned char>((*this)[t].empty() ? ' ' : (*this)[t][0]);
    return std::isalpha(first) != 0 || first == '_' || first == '$' || first >= 0x80;
  }

  /// The token that starts at this byte, or `none`.
  [[nodiscard]] int at(const char *byte) const {
    const auto found = std::ranges::lower_bound(tokens_, byte, {}, &std::string_view::data);
    return found != tokens_.end() && found->data() == byte ? static_cast<int>(found - tokens_.begin()) : none;
  }

  /// The other bracket of a pair.
  [[nodiscard]] int partner(int t) const { return partners_[t]; }

  /// The first token of the access that `last` ends or lies in: for "boxes[b].x[p]", that is "boxes".
  [[nodiscard]] int start_of_access(int last) const {
    for (int t = last;;) {
      if (is(t, {"]"}) || (is(t, {")"}) && (is_name(partner(t) - 1) || is(partner(t) - 1, {"]"}))))
        t = partner(t) - 1;
      else if (is(t, {")"}))
        return partner(t);
      else if (is_name(t) && is(t - 1, {".", "->", "::"}) && (is_name(t - 2) || is(t - 2, {")", "]"})))
        t -= 2;
      else
        return t;
    }
  }

  /// The names along an access, but not those in its subscripts or arguments: "boxes" and "x".
  [[nodiscard]] std::vector<int> names_of_access(int t) const {
    int depth = 0;
    for (; is(t, {"*", "&", "(", "::", "++", "--"}); ++t) depth += is(t, {"("}) ? 1 : 0;
    std::vector<int> names;
    for (; is_name(t); ++t) {
      names.push_back(t++);
      while (is(t, {"(", "["}) || (is(t, {")"}) && depth-- > 0)) t = std::max(t, partner(t)) + 1;
      if (!is(t, {".", "->", "::"})) break;
    }
    return names;
  }

private:
  std::vector<std::string_view> tokens_;
  std::vector<int> partners_;
};

/// Whether token `t` could be the variable. A result goes by its function's name.
bool could_name(const SourceTokens &tokens, int t, const Variable &variable) {
  if (variable.kind == VariableKind::result)
    return tokens.is_name(t) && ("::" + variable.scope).ends_with("::" + std::string(tokens[t]));
  return tokens[t] == variable.name && (variable.kind == VariableKind::field || !tokens.is(t - 1, {".", "->"}));
}

/// All that a macro reads has the place of the macro's name. Fields of two structs may share a name there.
std::vector<int> names_in_arguments(const SourceTokens &tokens, int macro, const Variable &variable) {
  if (!tokens.is_name(macro) || !tokens.is(macro + 1, {"("})) return {};
  std::vector<int> found;
  for (int t = macro + 2; t < tokens.partner(macro + 1); ++t)
    if (could_name(tokens, t, variable) && (variable.kind != VariableKind::field || tokens.is(t - 1, {".", "->"})))
      found.push_back(t);
  if (found.size() > 1 && (variable.kind == VariableKind::field || variable.kind == VariableKind::result)) return {};
  return found;
}

/// The tokens that name the variable of a load or a store whose place is token `t`.
std::vector<int> names_of_node(const SourceTokens &tokens, int t, Op op, const Variable &variable) {
  // A store that is no assignment passes an argument, returns or initialises, and does not spell its target.
  if (op == Op::store && !tokens.is(t, {"=", "+=", "-=", "*=", "/="})) return {};
  if (op == Op::load && variable.kind == VariableKind::result && could_name(tokens, t, variable)) return {t};
  std::vector<int> names = tokens.names_of_access(tokens.start_of_access(op == Op::store ? t - 1 : t));
  std::erase_if(names, [&](int name) { return !could_name(tokens, name, variable); });
  if (!names.empty()) return {names.back()};
  return op == Op::load ? names_in_arguments(tokens, t, variable) : names;
}

} // namespace

std::vector<SourceLine> mark_source(const Model &model, FileId file, std::string_view text) {
  const std::vector<std::string_view> lines = source_lines(text);
  const SourceTokens tokens(text);
  const auto token_at = [&](const Place &place) -> int {
    const bool inside = place.file == file && place.line >= 1 && place.line <= std::ssize(lines) && place.column >= 1 &&
                        place.column <= std::ssize(lines[place.line - 1]);
    return inside ? tokens.at(&lines[place.line - 1][place.column - 1]) : none;
  };

  // A template's text, or a macro's argument, may stand for several variables.
  std::map<int, std::set<VariableId>> meanings;
  for (const VariableId v : model.variables.ids())
    if (const int t = token_at(model.variables[v].place); t != none && could_name(tokens, t, model.variables[v]))
      meanings[t].insert(v);
  for (const Node &node : model.nodes)
    if (const int t = token_at(node.place);
        t != none && node.variable != none && (node.op == Op::load || node.op == Op::store))
      for (const int name : names_of_node(tokens, t, node.op, model.variables[node.variable]))
        meanings[name].insert(node.variable);

  std::vector<SourceLine> marked;
  auto next = meanings.begin();
  for (std::string_view rest : lines) {
    SourceLine &line = marked.emplace_back();
    for (; next != meanings.end() && tokens[next->first].data() < rest.data() + rest.size(); ++next) {
      if (next->second.size() > 1) continue;
      const std::string_view name = tokens[next->first];
      const auto before = static_cast<std::size_t>(name.data() - rest.data());
      if (before > 0) line.push_back({rest.substr(0, before)});
      line.push_back({name, *next->second.begin()});
      rest.remove_prefix(before + name.size());
    }
    if (!rest.empty()) line.push_back({rest});
  }
  return marked;
}

} // namespace mixtune
