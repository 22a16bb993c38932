#include "passes/analyze/walk/arithmetic/loop_text.h"

#include "passes/analyze/walk/memory/variable_uses.h"

#include <fmt/format.h>
#include <llvm/Support/Regex.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// What stands in front of a loop.
enum class Lead : std::uint8_t { nothing, shared_by_threads, unknown };

/// Whether the `)` that ends the text is that of a `for`, an `if` or a `while`, and not that of a macro.
bool ends_control_head(StringRef text) {
  for (int depth = 0; !text.empty(); text = text.drop_back()) {
    depth += (text.back() == ')' ? 1 : 0) - (text.back() == '(' ? 1 : 0);
    if (depth == 0) break;
  }
  static const llvm::Regex keyword("(^|[^[:alnum:]_])(for|if|while)$");
  return !text.empty() && keyword.match(text.drop_back().rtrim().take_back(8));
}

/// A build without OpenMP does not parse its pragmas, so this reads the text.
Lead find_lead(StringRef before) {
  static const llvm::Regex shares("^# *pragma +omp +(parallel +)?for([ ,]*(nowait|schedule *\\( *static *\\)|"
                                  "(reduction|shared|private|firstprivate|default|num_threads|if) *\\([^()]*\\)))* *$");
  static const llvm::Regex conditional("^# *(if|el|endif)");
  Lead lead = Lead::nothing;
  for (before = before.rtrim(); !before.empty(); before = before.rtrim()) {
    const std::size_t start = before.rfind('\n') + 1;
    const StringRef line = before.substr(start).trim();
    if (before.take_front(start).rtrim().ends_with("\\")) return Lead::unknown;
    if (const std::size_t comment = line.find("//"); comment != StringRef::npos) {
      before = before.drop_back(line.size() - comment);
    } else if (line.ends_with("*/")) {
      before = before.take_front(std::min(before.rfind("/*"), before.size() - 1));
    } else if (line.starts_with("#")) {
      if (!conditional.match(line) && !shares.match(line)) return Lead::unknown;
      if (shares.match(line)) lead = Lead::shared_by_threads;
      before = before.take_front(start);
    } else {
      const bool is_known = StringRef(";{}:").contains(line.back()) || line.ends_with("else") ||
                            (line.back() == ')' && ends_control_head(before));
      return is_known ? lead : Lead::unknown;
    }
  }
  return Lead::unknown;
}

int count_word(StringRef text, StringRef word) {
  int count = 0;
  for (std::size_t at = 0; (at = text.find(word, at)) != StringRef::npos; at += word.size())
    if ((at == 0 || !isAsciiIdentifierContinue(text[at - 1])) &&
        (at + word.size() == text.size() || !isAsciiIdentifierContinue(text[at + word.size()])))
      ++count;
  return count;
}

/// A sum that the text names more often than the tree does may be read by an `assert` that this build discards.
bool has_free_names(Scope &scope, const StraightLoop &loop, StringRef body,
                    const std::map<std::string, int> &mentions) {
  static const llvm::Regex comment("//[^\n]*|/\\*([^*]|\\*+[^*/])*\\*+/");
  std::string code = body.str();
  while (comment.match(code)) code = comment.sub(" ", code);
  std::set<std::string> added{std::string(lane_name), std::string(lane_row_name), std::string(lane_block_name)};
  for (const auto &[name, count] : mentions) {
    if (count_word(code, name) != count) return false;
    added.insert(name + std::string(lanes_suffix));
  }
  const auto is_added = [&](const Stmt *part) {
    const Decl *decl = isa<DeclRefExpr, MemberExpr>(part) ? cast<Expr>(part)->getReferencedDeclOfCallee() : nullptr;
    return decl != nullptr && added.contains(cast<NamedDecl>(decl)->getNameAsString());
  };
  return !any_running_part(loop.statement, is_added) && llvm::none_of(added, [&](const std::string &name) {
    return count_word(code, name) > 0 || scope.unit.ast.Idents.get(name).hadMacroDefinition();
  });
}

/// The text of a part of the head, if no format can change it.
std::optional<std::string> steady_text(Scope &scope, const Stmt *part) {
  const auto has_format = [](const Stmt *each) {
    return isa<UnaryExprOrTypeTraitExpr>(each) || (isa<Expr>(each) && cast<Expr>(each)->getType()->isFloatingType());
  };
  const std::optional<Located> text = scope.unit.text.range(part->getSourceRange());
  if (!text || !text->is_plain() || any_running_part(part, has_format) || StringRef(text->text).contains('\n'))
    return std::nullopt;
  return StringRef(text->text).rtrim("; ").str();
}

/// A negative counter would be a huge one to an unsigned bound.
bool compares_exactly(Scope &scope, const StraightLoop &loop) {
  const ASTContext &ast = scope.unit.ast;
  const QualType type = loop.counter->getType();
  const std::optional<llvm::APSInt> first = loop.first->getIntegerConstantExpr(ast);
  return ast.getTypeSize(type) >= ast.getTypeSize(ast.IntTy) &&
         (type->isUnsignedIntegerType() || loop.test->getLHS()->getType()->isSignedIntegerType() ||
          (first && !first->isNegative()));
}

} // namespace

std::optional<SiteFact> lane_loop_site(Scope &scope, const StraightLoop &loop,
                                       const std::map<std::string, int> &mentions) {
  SourceText &source = scope.unit.text;
  const ForStmt *statement = loop.statement;
  const std::optional<Located> head = source.range({statement->getForLoc(), statement->getRParenLoc()});
  const std::optional<Located> whole = source.range(statement->getSourceRange());
  const std::optional<Located> function = source.range(scope.current->getBody()->getSourceRange());
  const std::optional<std::string> start = steady_text(scope, statement->getInit());
  const std::optional<std::string> first = steady_text(scope, loop.first);
  const std::optional<std::string> bound = steady_text(scope, loop.test->getRHS());
  if (!statement->getForLoc().isFileID() || !head || !whole || !function || !start || !first || !bound ||
      !compares_exactly(scope, loop))
    return std::nullopt;

  Range body{head->range.file, head->range.end, whole->range.end};
  if (!isa<CompoundStmt>(statement->getBody())) {
    const std::optional<Located> next = source.next_token(statement->getEndLoc());
    if (next && next->text == ";")
      body.end = next->range.end;
    else if (!StringRef(whole->text).ends_with("}"))
      return std::nullopt;
  }
  // A directive further out may bind this loop too.
  static const llvm::Regex binds_nest("collapse|ordered|omp +(target|tile|teams)|pragma +acc");
  const SourceManager &sources = scope.unit.ast.getSourceManager();
  const StringRef file = sources.getBufferData(sources.getFileID(head->start));
  const Lead lead = find_lead(file.take_front(head->range.begin));
  if (lead == Lead::unknown || whole->text.find_first_of("#\\\"") != std::string::npos ||
      binds_nest.match(function->text) || !has_free_names(scope, loop, file.slice(body.begin, body.end), mentions))
    return std::nullopt;

  const QualType type = loop.counter->getType();
  const bool is_short = scope.unit.ast.getTypeSize(type) < scope.unit.ast.getTypeSize(scope.unit.ast.LongTy);
  const bool is_signed = type->isSignedIntegerType();
  site::LaneLoop form{.counter = loop.counter->getNameAsString(),
                      .start = *start,
                      .test = fmt::format("{} {}", loop.test->getOpcodeStr().str(), *bound),
                      .suffix = std::string(is_short && !is_signed ? "U" : "") + (is_short ? "L" : ""),
                      .body = body};
  if (lead == Lead::shared_by_threads) {
    if (!isa<DeclStmt>(statement->getInit())) return std::nullopt;
    form.block_head = fmt::format("{}long {} = {}", is_signed ? "" : "unsigned ", lane_block_name, *first);
    form.block_start =
        fmt::format("{} {} = {}", type.getAsString(scope.unit.ast.getPrintingPolicy()), form.counter, lane_block_name);
  }
  return SiteFact{.range = head->range, .original = Format::follow, .form = std::move(form)};
}

} // namespace mixtune::analyze
