//===- Emitter.cpp - What all of a struct's text shares -------------------===//

#include "Emitter.h"
#include "Plan/Rematerialize.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

SourceRewriter Emitter::inlined(SourceRewriter Text, const Node &Scope,
                                unsigned Until) const {
  for (const Access &A : R.accesses(Scope.Begin, std::max(Scope.End, Until))) {
    const Expr *Init = A.IsDirect ? initializerOf(*A.Var) : nullptr;
    if (!Init || A.Var->DeclaredAt < Scope.Begin ||
        A.Var->DeclaredAt >= Scope.End ||
        llvm::any_of(
            A.Loops, [&](const Loop *L) { return L->Counter == A.Var; }))
      continue;
    const QualType Type = A.Var->Type.getUnqualifiedType();
    const bool Converts = !Type->isPointerType() &&
                          !R.Context->hasSameUnqualifiedType(
                              Init->IgnoreParenImpCasts()->getType(), Type);
    Text.replace(
        A.Source->getSourceRange(), [=, this](const SourceRewriter &Inner) {
          std::string Value = "(" + Inner.copy(Init->getSourceRange()) + ")";
          if (!Converts)
            return Value;
          return "static_cast<" + Struct.spellOrExpand(Type) + ">" + Value;
        });
  }
  return Text;
}

std::string Emitter::member(const std::string &Head,
                            const std::string &Body) const {
  const bool UsesInt = StringRef(Body).contains(Int + "(");
  return Head + " {\n" + Struct.usingDeclarations() +
         (UsesInt ? "using " + Int + " = culoom::Int;\n" : "") +
         StringRef(Body).trim().str() + "\n}\n\n";
}

std::string Emitter::quoted(std::string Text) const {
  Text = R.Sealed.unsealed(std::move(Text));
  return culoom::quoted(Renamed ? Renamed->restore(Text) : Text);
}

void culoom::allowUnusedIn(SourceRewriter &Text, const Stmt &Declarations) {
  const std::string Old = untagged(Text.copy(Declarations.getSourceRange()));
  if (isa<DeclStmt>(Declarations) &&
      llvm::all_of(cast<DeclStmt>(Declarations).decls(),
                   llvm::IsaPred<VarDecl>) &&
      !Old.empty() && !StringRef(Old).starts_with("[[maybe_unused]]"))
    Text.surround(Declarations.getSourceRange(), "[[maybe_unused]] ", "");
}

void culoom::omit(SourceRewriter &Text, const Stmt &Whole,
                  ArrayRef<const Stmt *> Statements) {
  for (const Stmt *Written : Whole.children()) {
    const Stmt *Child = Written ? Written->stripLabelLikeStatements() : nullptr;
    if (Child && llvm::is_contained(Statements, Child))
      Text.replace(Child->getSourceRange(), isa<CompoundStmt>(Whole) ? ""
                                            : needsSemicolon(*Child) ? "void()"
                                                                     : "{}");
    else if (Child && isa<DeclStmt>(Child) && isa<CompoundStmt>(Whole))
      allowUnusedIn(Text, *Child);
    else if (Child && !isa<Expr>(Child))
      omit(Text, *Child, Statements);
  }
}

void culoom::applyNestEdits(SourceRewriter &Text, const Node &N) {
  if (!N.Restructured)
    return;
  if (!N.Restructured->Fuses)
    omit(Text, *N.Source, llvm::to_vector(N.Restructured->Omitted));
  for (const auto &[Mention, Name] : N.Restructured->Renamed)
    Text.replace(Mention->getSourceRange(), Name);
}

/// Assignments in place of \p Declarations. They are one expression statement,
/// since a loop's header may hold the declarations.
static std::string initializeFields(const DeclStmt &Declarations,
                                    const SourceRewriter &Text,
                                    Outline &Struct) {
  // An assignment might not construct an object as its declaration does.
  const bool KeepsDeclaration =
      llvm::any_of(Declarations.decls(), [](const Decl *Each) {
        return cast<VarDecl>(Each)->getType()->isRecordType();
      });
  std::vector<std::string> Assignments;
  for (const Decl *Each : Declarations.decls()) {
    const auto &Var = *cast<VarDecl>(Each);
    const std::string Name = Struct.nameOf(Var);
    if (Struct.isStatic(Var) || !isInitialized(Var))
      continue;
    Assignments.push_back(KeepsDeclaration
                              ? "this->" + tagFor(Var) + Name + " = " + Name
                              : tagFor(Var) + Name + " = " +
                                    Text.copy(Var.getInit()->getSourceRange()));
  }
  std::string Statement = llvm::join(Assignments, ", ") + ";";
  if (!KeepsDeclaration || Assignments.empty())
    return Statement;
  // Without the semicolon, the range misses the edits of the whole statement.
  return "[&] {\n" +
         Text.copy({Declarations.getBeginLoc(),
                    (*std::prev(Declarations.decl_end()))->getEndLoc()}) +
         ";\n" + Statement + "\n}();";
}

void Emitter::assignFields(SourceRewriter &Text, const Node &Within) const {
  const auto IsField = [&](const Decl *Each) {
    return llvm::any_of(P.Host.HostLocals,
                        [&](const Variable *Var) { return Var->Decl == Each; });
  };
  const auto IsStatic = [&](const Decl *Each) {
    return Struct.isStatic(*Each);
  };
  anySubStmt(*Within.Source, [&](const Stmt &S) {
    const auto *Declarations = dyn_cast<DeclStmt>(&S);
    if (!Declarations ||
        !(llvm::any_of(Declarations->decls(), IsField) ||
          llvm::all_of(Declarations->decls(), IsStatic)) ||
        (Within.Restructured && Within.Restructured->Omitted.contains(&S)))
      return false;
    Text.replace(S.getSourceRange(), [=, this](const SourceRewriter &Inner) {
      return initializeFields(*Declarations, Inner, Struct);
    });
    return false;
  });
}
