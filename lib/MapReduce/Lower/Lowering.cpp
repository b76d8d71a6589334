//===- Lowering.cpp - One source-level step on one region -----------------===//

#include "Lower/Lowering.h"
#include "Decompose/CloneScope.h"
#include "Decompose/StatementText.h"
#include "culoom/Basic/Text.h"
#include "clang/AST/ASTContext.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace culoom;

Lowering::Lowering(const Directive &D, const Site &At,
                   const std::deque<Directive> &InUnit,
                   const MacroRecord &Macros, NameAllocator Names,
                   NameAllocator &FileNames)
    : D(D), At(At), InUnit(InUnit), Macros(Macros),
      Context(At.Function->getASTContext()), Text(Macros, D.Range.getBegin()),
      Names(std::move(Names)), FileNames(FileNames) {}

std::string Lowering::fresh(const std::string &Stem) {
  return Names.fresh(
      Stem, [&](StringRef Name) { return isSpelledIn(Context.Idents, Name); });
}

std::string Lowering::freshGlobal(const std::string &Stem) {
  return FileNames.fresh(
      Stem, [&](StringRef Name) { return isSpelledIn(Context.Idents, Name); });
}

std::optional<std::string> Lowering::spell(QualType Type) const {
  return spellAtRegion(Type, D, At, Macros);
}

void Lowering::replaceByBlock(const Stmt &S, const std::string &Statements) {
  replaceStatement(S, Context, Text, [Statements](const SourceRewriter &) {
    return "{\n" + StringRef(Statements).trim().str() + "\n}";
  });
}

bool Lowering::isLoneStatement(const Stmt &S) const {
  return &S == At.Body && isa<Expr, DeclStmt, ReturnStmt>(S);
}

std::string
culoom::printDirective(const Directive &D, bool KeepsIndependent,
                       llvm::function_ref<std::string(StringRef)> Rename) {
  std::string Line = "#pragma culoom map_reduce";
  for (const Clause &Each : D.Clauses) {
    if (Each.Name == Clause::Independent && !KeepsIndependent)
      continue;
    std::string Arguments;
    for (const auto [Index, Own] : llvm::enumerate(Each.Arguments)) {
      static constexpr const char *InSection[] = {"], ", "[", ":"};
      Arguments += Index == 0                    ? ""
                   : Each.Name == Clause::Extent ? InSection[Index % 3]
                   : Each.Name == Clause::Reduce && Index == 1 ? ": "
                                                               : ", ";
      Arguments += Each.Name == Clause::Schedule ? Own : untagged(Rename(Own));
    }
    Line += " " + nameOf(Each.Name).str();
    if (!Arguments.empty())
      Line += "(" + Arguments + (Each.Name == Clause::Extent ? "])" : ")");
  }
  return Line;
}

static std::string lineOf(const Lowering &In, const std::string &Clauses,
                          bool KeepsIndependent) {
  if (Clauses.empty() && KeepsIndependent)
    return Lexer::getSourceText(In.D.Range, In.Context.getSourceManager(),
                                In.Context.getLangOpts())
               .rtrim()
               .str() +
           "\n";
  return printDirective(In.D, KeepsIndependent, std::mem_fn(&StringRef::str)) +
         untagged(Clauses) + "\n";
}

std::string Lowering::underDirective(const std::string &Statement,
                                     const std::string &More,
                                     bool KeepsIndependent) {
  HasPlacedDirective = true;
  return "\n" + lineOf(*this, More, KeepsIndependent) + Statement + "\n";
}

std::string Lowering::result() const {
  const std::optional<SourceRange> Whole =
      rangeWithSemicolon(*At.Body, Context);
  return Before +
         (HasPlacedDirective || D.StandsFor ? ""
                                            : lineOf(*this, Clauses, true)) +
         (Whole ? Text.copy(*Whole) : Text.copyStatement(*At.Body)) + "\n";
}

std::string culoom::parenthesized(const std::string &Expression) {
  const std::string Plain = StringRef(untagged(Expression)).trim().str();
  int Depth = 0;
  bool IsPostfix = !Plain.starts_with('(') || Plain.ends_with(')');
  for (size_t At = 0; At < Plain.size() && IsPostfix; ++At) {
    const char C = Plain[At];
    if (C == '"' || C == '\'')
      IsPostfix = false;
    else if (C == '(' || C == '[')
      ++Depth;
    else if (C == ')' || C == ']')
      // `(int)x` is a cast.
      IsPostfix = --Depth > 0 || Plain[0] != '(' || At + 1 == Plain.size();
    else if (Depth == 0 && Plain.compare(At, 2, "->") == 0)
      ++At;
    else if (Depth == 0)
      IsPostfix =
          isAsciiIdentifierContinue(C) || !isASCII(C) || C == '.' || C == ':';
  }
  return IsPostfix ? Expression : "(" + Expression + ")";
}
