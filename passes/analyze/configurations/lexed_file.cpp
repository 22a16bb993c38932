#include "passes/analyze/configurations/lexed_file.h"

#include <algorithm>
#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/STLExtras.h>

namespace mixtune::analyze {

Include read_include(llvm::StringRef line) {
  line = line.ltrim();
  if (!line.consume_front("#")) return {};
  line = line.ltrim();
  if (!line.consume_front("include")) return {};
  line = line.ltrim();
  const bool quoted = line.consume_front("\"");
  if (!quoted && !line.consume_front("<")) return {};
  return {line.split(quoted ? '"' : '>').first.str(), quoted};
}

bool holds(Words text, const Word *word) { return !std::less()(word, text.begin()) && std::less()(word, text.end()); }

std::size_t past_brackets(Words words, std::size_t open) {
  using namespace clang::tok;
  int depth = 0;
  do {
    if (words[open].kind == l_paren || words[open].kind == l_square) ++depth;
    if (words[open].kind == r_paren || words[open].kind == r_square) --depth;
  } while (++open < words.size() && depth > 0);
  return open;
}

Words whole_statements(Words words, Words part) {
  const auto is_code = [](const Word &word) { return !word.in_directive; };
  const auto last_code = llvm::find_if(llvm::reverse(part), is_code);
  if (last_code == part.rend()) return part;
  const auto ends_statement = [&](const Word *word) {
    if (word->in_directive) return false;
    // The braces of a list are part of their declaration.
    const bool opens_list = word != words.begin() && llvm::is_contained({"=", ","}, word[-1].text());
    const bool closes_item = word + 1 != words.end() && word[1].text() == ",";
    return word->text() == ";" || (word->text() == "{" && !opens_list) || (word->text() == "}" && !closes_item);
  };
  // A table may be long, and each of its entries may be a macro.
  constexpr std::ptrdiff_t farthest = 200;
  const Word *begin = part.begin();
  const Word *end = part.end();
  while (begin != words.begin() && part.begin() - begin < farthest && !ends_statement(begin - 1)) --begin;
  while (begin != part.begin() && begin->in_directive) ++begin;
  if (ends_statement(&*last_code)) return {begin, end};
  while (end != words.end() && end - part.end() < farthest && !ends_statement(end - 1)) ++end;
  return {begin, end};
}

LexedFile::LexedFile(std::string text) : text_(std::move(text)) {
  lex();
  for (std::size_t at = 0, end = 0; at < words.size(); at = end) {
    for (end = at + 1; end < words.size() && !words[end].starts_line;) ++end;
    if (words[at].in_directive && end - at > 1) read_directive(Words(words).slice(at, end - at));
  }
}

void LexedFile::lex() {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.LineComment = 1;
  clang::Lexer lexer({}, language, text_.data(), text_.data(), text_.data() + text_.size());
  const char *counted = text_.data();
  int line = 1;
  bool in_directive = false;
  for (clang::Token token{};;) {
    lexer.LexFromRawLexer(token);
    if (token.is(clang::tok::eof)) break;
    const char *start = lexer.getBufferLocation() - token.getLength();
    line += static_cast<int>(std::count(std::exchange(counted, start), start, '\n'));
    if (token.isAtStartOfLine()) in_directive = token.is(clang::tok::hash);
    words.push_back(
        {start, static_cast<int>(token.getLength()), line, token.getKind(), token.isAtStartOfLine(), in_directive});
  }
  words.shrink_to_fit();
}

void LexedFile::read_directive(Words line) {
  const llvm::StringRef directive = line[1].text();
  if (directive == "define" && line.size() > 2) {
    const bool has_parameters =
        line.size() > 3 && line[3].kind == clang::tok::l_paren && line[3].start == line[2].text().end();
    macros.push_back({&line[2], line.drop_front(has_parameters ? past_brackets(line, 3) : 3)});
  } else if (directive == "include") {
    Include include =
        read_include({line.front().start, static_cast<std::size_t>(line.back().text().end() - line.front().start)});
    include.at = line.data();
    if (!include.name.empty()) includes.push_back(std::move(include));
  } else if (directive == "pragma" && line.size() > 2 && line[2].text() == "omp") {
    openmp_pragmas.push_back(line);
  } else if (directive.starts_with("if") || directive.starts_with("el") || directive == "endif") {
    read_conditional(directive, line);
  }
}

void LexedFile::read_conditional(llvm::StringRef directive, Words line) {
  Arm next{.text = {line.end(), line.end()}, .first = static_cast<int>(arms.size())};
  if (!directive.starts_with("if")) {
    if (open_.empty()) return;
    Arm &last = arms[open_.back()];
    open_.pop_back();
    last.text = {last.text.begin(), line.begin()};
    if (last.tests.back().directive == "else") return;
    next.first = last.first;
    next.tests = last.tests;
  }
  next.parent = open_.empty() ? -1 : open_.back();
  next.implied = directive == "endif";
  next.tests.push_back({next.implied ? "else" : directive, line.drop_front(2)});
  if (next.implied)
    next.text = line;
  else
    open_.push_back(static_cast<int>(arms.size()));
  arms.push_back(std::move(next));
}

} // namespace mixtune::analyze
