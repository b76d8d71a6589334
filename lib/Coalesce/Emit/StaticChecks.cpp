//===- StaticChecks.cpp - What a plan took from this build ----------------===//
//
// A clone serves only the instantiations that were analyzed, and any other runs
// the kernel as it was written. Macros, constants and sizes that a proof used
// go into a static_assert.
//
//===----------------------------------------------------------------------===//

#include "Emit/StaticChecks.h"
#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace culoom;
using namespace culoom::coalesce;

/// How a constant can be named outside its function, if it can.
static std::string nameOutside(const Atom &Constant,
                               const culoom::NamedConstant &Named,
                               const MacroRecord &Macros, SourceLocation At) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  const auto *Name = dyn_cast<DeclRefExpr>(Named.Source);
  if (!Name)
    return !Named.Scope && Macros.usersMacroAt(Constant.Text, At) &&
                   Macros.holdsAt(Named.Source->getBeginLoc(), At)
               ? "(" + Constant.Text + ")"
               : "";
  const ValueDecl &Decl = *Name->getDecl();
  for (const DeclContext *Scope = Decl.getDeclContext();
       !Scope->isTranslationUnit(); Scope = Scope->getParent())
    if (isa<FunctionDecl, ClassTemplateSpecializationDecl>(Scope))
      return "";
  return Sources.isBeforeInTranslationUnit(Decl.getLocation(), At) &&
                 !llvm::is_contained({AS_private, AS_protected},
                                     Decl.getAccess())
             ? spellGlobal(Decl)
             : "";
}

std::vector<std::string> coalesce::staticChecksOf(const Model &M, const Plan &P,
                                                  const MacroRecord &Macros,
                                                  SourceLocation At) {
  const KernelRegion &R = *M.R;
  // Moving threads is right for any sizes, so only stagings depend on
  // constants. But `if constexpr` may hide code from the survey.
  llvm::SetVector<const Atom *> Used;
  if (!P.Stagings.empty())
    Used = M.Constants;
  for (const BranchTest &Each : R.Tests)
    if (const auto *If = dyn_cast<IfStmt>(Each.Source); If && If->isConstexpr())
      Each.Condition.mentions([&](const Atom &A) {
        if (A.Value)
          Used.insert(&A);
        return false;
      });
  std::set<std::string> Checks;
  for (const Atom *Each : Used) {
    const culoom::NamedConstant Named = R.Constants.lookup(Each);
    if (const std::string Name =
            Named.Source ? nameOutside(*Each, Named, Macros, At) : "";
        !Name.empty())
      Checks.insert("(long long)" + Name +
                    " == " + printInteger(int64_t(*Each->Value)));
  }
  for (const Array &Each : M.Arrays) {
    const QualType Type = Each.Var->Type, Element = Type->getPointeeType();
    const bool IsPointer = Type->isPointerType();
    const QualType Whole = IsPointer ? Element : Type;
    if (P.Stagings.empty() || !Each.isNameable() || Whole->isIncompleteType())
      continue;
    const std::string Value = spell(Each, IsPointer ? "*" : "");
    Checks.insert("sizeof(" + Value +
                  ") == " + std::to_string(R.Context->getTypeSize(Whole) / 8));
    for (std::string &Member : offsetChecks(
             R.Context->getBaseElementType(Whole),
             "std::remove_all_extents_t<std::remove_reference_t<decltype(" +
                 Value + ")>>"))
      Checks.insert(std::move(Member));
  }
  return {Checks.begin(), Checks.end()};
}

std::vector<std::string> coalesce::macroChecksOf(const Survey &Does,
                                                 const MacroRecord &Macros,
                                                 SourceLocation At) {
  std::vector<SourceRange> Analyzed;
  std::set<SourceLocation> Numbers;
  for (const FunctionDecl *Each : Does.Functions)
    Analyzed.push_back(writtenAs(*Each).getBody()->getSourceRange());
  for (const auto &[Start, Whole] : Macros.Expansions)
    if (llvm::none_of(Whole.Tokens, [](StringRef Token) {
          return isAsciiIdentifierStart(Token[0]);
        }))
      Numbers.insert(Start);
  return Macros.staticChecks(Analyzed, Numbers, At);
}

std::string coalesce::spell(const Array &Of, StringRef Before) {
  const VarDecl *Decl = Of.Var->Decl;
  return Before.str() + (Decl && !Decl->hasLocalStorage() ? spellGlobal(*Decl)
                                                          : Of.Var->Spelling);
}
