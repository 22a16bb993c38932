#include "passes/analyze/walk/declarations/definitions.h"

#include <clang/AST/Attr.h>

namespace mixtune::analyze {

using namespace clang;

std::optional<Range> place_before(Scope &scope, const Decl *decl) {
  const SourceManager &sources = scope.unit.ast.getSourceManager();
  const std::optional<Located> start = scope.unit.text.bytes(sources.getExpansionLoc(decl->getBeginLoc()), 0);
  if (!start) return std::nullopt;
  StringRef before = sources.getBufferData(sources.getFileID(start->start)).take_front(start->range.begin).rtrim(" \t");
  if (!before.ends_with("\n")) return std::nullopt;
  while (!before.empty()) {
    const std::size_t line_start = before.drop_back().rfind('\n') + 1;
    const StringRef line = before.substr(line_start).trim();
    if (!line.starts_with("//") && !line.starts_with("#pragma omp") && !line.starts_with("[[") &&
        !(line.starts_with("/*") && line.ends_with("*/")))
      break;
    before = before.take_front(line_start);
  }
  return Range{start->range.file, static_cast<int>(before.size()), static_cast<int>(before.size())};
}

std::optional<Range> definition_place(Scope &scope) {
  const Decl *outer = scope.current;
  while (outer != nullptr && !isa<TranslationUnitDecl>(outer->getLexicalDeclContext()))
    outer = cast<Decl>(outer->getLexicalDeclContext());
  return outer == nullptr || scope.is_template() ? std::nullopt : place_before(scope, outer);
}

bool can_call_helper(const Scope &scope) {
  const FunctionDecl *function = scope.current;
  const LangOptions &language = scope.unit.ast.getLangOpts();
  return function != nullptr && !function->hasAttr<CUDADeviceAttr>() && !function->hasAttr<CUDAGlobalAttr>() &&
         !function->isConstexprSpecified() && !(language.CUDA && isa<CXXMethodDecl>(function)) &&
         (language.CPlusPlus || !function->isInlined() || !function->isExternallyVisible());
}

} // namespace mixtune::analyze
