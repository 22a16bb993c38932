// A file's tokens and directives, as they stand before the preprocessor has chosen among them.
#pragma once

#include <clang/Basic/TokenKinds.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>
#include <string>
#include <vector>

namespace mixtune::analyze {

struct Word {
  const char *start;
  int length;
  int line;
  clang::tok::TokenKind kind;
  bool starts_line;
  bool in_directive;

  [[nodiscard]] llvm::StringRef text() const { return {start, static_cast<std::size_t>(length)}; }
  /// Keywords are names too.
  [[nodiscard]] bool is_name() const { return kind == clang::tok::raw_identifier; }
};

using Words = llvm::ArrayRef<Word>;

/// One of #if, #ifdef, #elif, #else and their kin.
struct Test {
  llvm::StringRef directive;
  Words condition;
};

/// One branch of an #if.
struct Arm {
  Words text;
  int parent = -1;         ///< The arm around it, which comes earlier in the list.
  int first = 0;           ///< The first arm of the same #if.
  std::vector<Test> tests; ///< Those that must fail, and last its own.
  bool implied = false;    ///< It stands for the #else that is not written. Its text is the #endif.
};

struct MacroText {
  const Word *name;
  Words body;
};

struct Include {
  std::string name;
  bool quoted = false;
  const Word *at = nullptr;
};

/// Reads a line such as `#include "a.h"`. The name is empty for any other line.
Include read_include(llvm::StringRef line);

bool holds(Words text, const Word *word);

/// The position after the bracket that closes the one at `open`.
std::size_t past_brackets(Words words, std::size_t open);

/// `part` with the rest of the statements or declarations in which it begins and ends.
Words whole_statements(Words words, Words part);

class LexedFile {
public:
  explicit LexedFile(std::string text);
  LexedFile(const LexedFile &) = delete;
  LexedFile &operator=(const LexedFile &) = delete;

  [[nodiscard]] int offset(const Word &word) const { return static_cast<int>(word.start - text_.data()); }

  std::vector<Word> words;
  std::vector<Arm> arms;
  std::vector<MacroText> macros;
  std::vector<Include> includes;
  std::vector<Words> openmp_pragmas;

private:
  void lex();
  void read_directive(Words line);
  void read_conditional(llvm::StringRef directive, Words line);

  std::string text_;
  std::vector<int> open_; ///< The arms that have not ended yet.
};

} // namespace mixtune::analyze
