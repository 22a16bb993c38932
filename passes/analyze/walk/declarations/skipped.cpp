#include "passes/analyze/walk/declarations/skipped.h"

#include "passes/analyze/source/traverse.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/memory/records.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSet.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// What the names in skipped text could mean.
class Declarations : public Visitor {
public:
  bool enter(const Decl *decl) override {
    const auto *named = dyn_cast<NamedDecl>(decl);
    if (named != nullptr && !decl->isTemplated() && !decl->isImplicit() && !plain_name(named).empty())
      by_name[plain_name(named)].push_back(named);
    return true;
  }

  llvm::StringMap<std::vector<const NamedDecl *>> by_name;
};

/// The tokens of a branch, without its directives.
std::vector<Token> tokens_of(const ASTContext &ast, SourceRange branch) {
  const SourceManager &sources = ast.getSourceManager();
  const FileID file = sources.getFileID(branch.getBegin());
  const StringRef text = sources.getBufferData(file);
  Lexer lexer(sources.getLocForStartOfFile(file), ast.getLangOpts(), text.begin(),
              sources.getCharacterData(branch.getBegin()), text.end());
  std::vector<Token> tokens;
  bool in_directive = false;
  for (Token token{}; !lexer.LexFromRawLexer(token) && token.getLocation() < branch.getEnd();) {
    if (token.isAtStartOfLine()) in_directive = token.is(tok::hash);
    if (!in_directive) tokens.push_back(token);
  }
  return tokens;
}

StringRef word(const Token &token) { return token.is(tok::raw_identifier) ? token.getRawIdentifier() : ""; }

/// The position after the bracket that closes the one at `open`.
std::size_t past_brackets(llvm::ArrayRef<Token> tokens, std::size_t open) {
  int depth = 0;
  do {
    if (tokens[open].isOneOf(tok::l_paren, tok::l_square)) ++depth;
    if (tokens[open].isOneOf(tok::r_paren, tok::r_square)) --depth;
  } while (++open < tokens.size() && depth > 0);
  return open;
}

/// Skipped text cannot be parsed, so this reads its tokens for `&x`, `sizeof x`, and pointers that go to a library.
class SkippedBranch {
public:
  SkippedBranch(Scope &scope, const Declarations &declarations, const llvm::StringSet<> &skipped_functions, Range text,
                llvm::ArrayRef<Token> tokens)
      : scope_(scope), declarations_(declarations), skipped_functions_(skipped_functions), text_(text),
        tokens_(tokens) {}

  void run() {
    for (std::size_t at = 0; at + 1 < tokens_.size(); ++at) {
      const bool after_operand =
          at > 0 && (tokens_[at - 1].isOneOf(tok::r_square, tok::numeric_constant) || !word(tokens_[at - 1]).empty());
      if (tokens_[at].is(tok::amp) && !after_operand)
        pin_operand(at + 1, Use::address);
      else if (word(tokens_[at]) == "sizeof")
        pin_operand(at + 1, allocates_elements(at) ? Use::allocation : Use::size);
      else if (!word(tokens_[at]).empty() && tokens_[at + 1].is(tok::l_paren))
        read_call(at);
    }
  }

private:
  enum class Use : std::uint8_t { address, size, allocation, argument };

  /// Whether this `sizeof` stands as in `alloc(n * sizeof *p)`. A struct is written by its name, so such a size stays
  /// right for it. Any other size of a struct may be that of a record in a file.
  [[nodiscard]] bool allocates_elements(std::size_t size) const {
    const auto *operand = std::find_if(tokens_.begin() + size + 1, tokens_.end(),
                                       [](const Token &token) { return token.isNot(tok::l_paren); });
    if (size == 0 || tokens_[size - 1].isNot(tok::star) || operand == tokens_.end() || operand->isNot(tok::star))
      return false;
    for (std::size_t open = size - 1; open > 0; --open) {
      if (tokens_[open].isNot(tok::l_paren) || past_brackets(tokens_, open) <= size) continue;
      const StringRef function = word(tokens_[open - 1]);
      return function.contains_insensitive("alloc") || function.ends_with("_create");
    }
    return false;
  }

  [[nodiscard]] bool is_library_function(StringRef name) const {
    const IdentifierInfo &identifier = scope_.unit.ast.Idents.get(name);
    return !identifier.isKeyword(scope_.unit.ast.getLangOpts()) && !identifier.hadMacroDefinition() &&
           !name.contains("printf") && name != "free" && !skipped_functions_.contains(name) &&
           !declarations_.by_name.contains(name);
  }

  void read_call(std::size_t name) {
    const std::size_t end = past_brackets(tokens_, name + 1);
    const bool has_size =
        llvm::any_of(tokens_.slice(name, end - name), [](const Token &token) { return word(token) == "sizeof"; });
    const bool is_keyword = scope_.unit.ast.Idents.get(word(tokens_[name])).isKeyword(scope_.unit.ast.getLangOpts());
    if (is_keyword || (!has_size && !is_library_function(word(tokens_[name])))) return;
    for (std::size_t at = name + 2; at < end; ++at)
      if (tokens_[at - 1].isOneOf(tok::l_paren, tok::r_paren, tok::comma) && !word(tokens_[at]).empty())
        pin_operand(at, Use::argument);
  }

  /// Reads `a.b[i]->c`, whose last name is the one that counts.
  void pin_operand(std::size_t at, Use use) {
    while (at < tokens_.size() && (tokens_[at].isOneOf(tok::l_paren, tok::star) || word(tokens_[at]) == "struct")) ++at;
    if (at == tokens_.size() || word(tokens_[at]).empty()) return;
    std::size_t name = at;
    int subscripts = 0;
    for (std::size_t next = at + 1; next + 1 < tokens_.size();) {
      if (tokens_[next].is(tok::l_square)) {
        next = past_brackets(tokens_, next);
        ++subscripts;
      } else if (tokens_[next].isOneOf(tok::period, tok::arrow) && !word(tokens_[next + 1]).empty()) {
        if (word(tokens_[next + 1]) == "data") break;
        name = next + 1;
        subscripts = 0;
        next += 2;
      } else {
        break;
      }
    }
    for (const NamedDecl *decl : declarations_.by_name.lookup(word(tokens_[name])))
      if (is_visible(decl, name != at)) pin(decl, use, subscripts, tokens_[name].getLocation());
  }

  [[nodiscard]] bool is_visible(const NamedDecl *decl, bool as_member) const {
    if (as_member) return isa<FieldDecl>(decl);
    if (isa<FieldDecl>(decl))
      return scope_.unit.ast.getLangOpts().CPlusPlus && is_in_method_of(cast<FieldDecl>(decl)->getParent());
    const auto *function = dyn_cast_or_null<FunctionDecl>(decl->getParentFunctionOrMethod());
    return function == nullptr || holds_branch(function);
  }

  [[nodiscard]] bool is_in_method_of(const RecordDecl *record) const {
    return holds_branch(record) ||
           llvm::any_of(cast<CXXRecordDecl>(record)->methods(), [&](const CXXMethodDecl *method) {
             return method->getDefinition() != nullptr && holds_branch(method->getDefinition());
           });
  }

  [[nodiscard]] bool holds_branch(const Decl *decl) const {
    const Place branch = scope_.place(tokens_.front().getLocation());
    return scope_.place(decl->getBeginLoc()) < branch && branch < scope_.place(decl->getEndLoc());
  }

  void pin(const NamedDecl *decl, Use use, int subscripts, SourceLocation at) {
    std::vector<SlotId> slots;
    QualType type;
    if (const auto *named = dyn_cast<TypeDecl>(decl); named != nullptr && use == Use::size) type = declared_type(named);
    if (isa<VarDecl, FieldDecl>(decl)) {
      type = cast<ValueDecl>(decl)->getType().getNonReferenceType();
      for (; subscripts > 0 && (type->isPointerType() || type->isArrayType()); --subscripts)
        type = type->isPointerType() ? type->getPointeeType() : type->getAsArrayTypeUnsafe()->getElementType();
      // A value is converted wherever it is passed.
      if (use == Use::argument && (subscripts > 0 || is_number(type))) return;
      if (scope_.shape(type).has_slot()) slots.push_back(use_slot(scope_, cast<ValueDecl>(decl)));
    }
    if (type.isNull()) return;
    if (const RecordId record = record_id(scope_, element_type(type)); record != none && use == Use::size)
      llvm::append_range(slots, scope_.facts().records[record].fields);
    for (const SlotId slot : slots)
      scope_.facts().skipped_pins.push_back(
          {text_,
           {slot,
            {"an #if branch that the build skips takes its address or size", scope_.place(at), PinKind::interface}}});
  }

  Scope &scope_;
  const Declarations &declarations_;
  const llvm::StringSet<> &skipped_functions_;
  Range text_;
  llvm::ArrayRef<Token> tokens_;
};

} // namespace

void pin_skipped_uses(TranslationUnit &unit) {
  if (unit.text.skipped_branches().empty()) return;
  Declarations declarations;
  traverse(unit.ast, unit.text, declarations);
  std::vector<std::pair<Range, std::vector<Token>>> branches;
  llvm::StringSet<> skipped_functions;
  for (const auto &[text, location] : unit.text.skipped_branches()) {
    const std::vector<Token> &tokens = branches.emplace_back(text, tokens_of(unit.ast, location)).second;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
      const std::size_t end = tokens[at + 1].is(tok::l_paren) ? past_brackets(tokens, at + 1) : tokens.size();
      if (end < tokens.size() && tokens[end].is(tok::l_brace)) skipped_functions.insert(word(tokens[at]));
    }
  }
  Scope scope(unit, none);
  for (const auto &[text, tokens] : branches) SkippedBranch(scope, declarations, skipped_functions, text, tokens).run();
}

} // namespace mixtune::analyze
