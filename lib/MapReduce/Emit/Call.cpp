//===- Call.cpp - The text that stands where the directive did ------------===//

#include "Host.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

static std::string addressOf(const Variable &Var) {
  const std::string Address = !Var.Holder.empty() ? Var.Holder
                              : Var.Type.isRestrictQualified()
                                  ? "(const void *)&" + Var.Spelling
                                  : "&" + Var.Spelling;
  return Var.Precondition.empty()
             ? Address
             : Var.Precondition + " ? " + Address + " : nullptr";
}

/// Whether the runtime may point the array's variable at a copy while the
/// user's loop runs. Only its function may see the pointer, and the region must
/// not move it. A lambda that captures it may be running on another thread.
static bool canPointElsewhere(const ArrayUse &Use, const Region &R) {
  const VarDecl *Own = Use.Var->Decl;
  if (!Own || !Own->hasLocalStorage() || !Own->getType()->isPointerType() ||
      Own->getType().isConstQualified() || Use.Touched.Unbounded || Use.Rows ||
      !Use.Var->Address.empty() ||
      llvm::any_of(R.Variables, [&](const Variable &Each) {
        return Each.StartsIn == Use.Var;
      }))
    return false;
  const Stmt *Body =
      Decl::castFromDeclContext(Own->getDeclContext())->getBody();
  return Body && !anySubStmt(*Body, [&](const Stmt &S) {
           const auto *Named = dyn_cast<DeclRefExpr>(&S);
           return Named && Named->getDecl() == Own &&
                  Named->refersToEnclosingVariableOrCapture();
         });
}

std::string culoom::emitAnnouncements(const Region &R,
                                      const std::string &Data) {
  std::string Text;
  for (const Variable &Var : R.Variables) {
    const bool IsScalarVariable =
        Var.Decl && Var.Decl->getType()->isScalarType();
    if (!Data.empty() && Var.From == Variable::Captured && !Var.IsArray &&
        Var.Declared && Var.Type->isObjectType() &&
        !Var.Type->isPointerType() && !IsScalarVariable &&
        (Var.MayAlias || Var.Decl))
      Text += Data + ".passing(" + addressOf(Var) + ", " +
              std::to_string(
                  R.Context->getTypeSizeInChars(Var.Type).getQuantity()) +
              (Var.Writes ? ", /*Writes=*/true);\n" : ", /*Writes=*/false);\n");
  }
  return Text;
}

std::string culoom::clauseOptions(const Directive &D) {
  std::string Text;
  for (const Clause &Each : D.Clauses)
    if (Each.Name == Clause::Stream)
      Text += ".onStream(" + Each.Arguments[0] + ")";
    else if (Each.Name == Clause::Async)
      Text += ".withoutWaiting()";
    else if (Each.Name == Clause::If)
      Text += ".onlyIf(bool(" + Each.Arguments[0] + "))";
    else if (Each.Name == Clause::Workspace)
      Text += ".withWorkspace(" + llvm::join(Each.Arguments, ", ") + ")";
  return Text;
}

/// The clauses that act at run time, and the addresses of the scalars that the
/// runtime fetches, returns or tests for overlap with an array.
static std::string options(const Directive &D, const Plan &P,
                           const std::string &Loop, const std::string &Data) {
  const Region &R = *P.Model;
  std::string Text = Data.empty() ? clauseOptions(D) : ".within(" + Data + ")";
  if (!Data.empty() &&
      llvm::none_of(P.kernels(), std::mem_fn(&Kernel::hasResults)))
    Text += ".withoutResults()";
  const bool AnyWritten = llvm::any_of(R.Variables, [](const Variable &Var) {
    return Var.From == Variable::Captured && Var.Writes &&
           (Var.IsArray || Var.MayAlias);
  });
  for (const Variable &Var : R.Variables)
    if (AnyWritten && Var.MayAlias && !Var.IsArray)
      Text += (Var.Writes ? ".writing(" : ".reading(") +
              culoom::quoted(R.Sealed.unsealed(Var.Spelling)) + ", " +
              addressOf(Var) +
              (isa_and_nonnull<FieldDecl>(Var.Declared) && Var.Holder.empty()
                   ? ", sizeof " + Loop + "." + Var.Name
                   : "") +
              ")";
  std::vector<std::string> Pointers;
  for (const ArrayUse &Use : P.Data.Arrays)
    if (canPointElsewhere(Use, R))
      Pointers.push_back(Loop + "." + Use.Var->Name + ", " +
                         addressOf(*Use.Var));
  if (!Pointers.empty())
    Text += ".pointers(" + llvm::join(Pointers, ", ") + ")";
  for (const Variable &Var : R.Variables)
    if (Var.isBehindPointer() || Var.IsLiveOut)
      Text += (Var.isBehindPointer() ? ".fetching(" : ".result(") + Loop + "." +
              Var.Name + ", " + addressOf(Var) + ")";
  return Text.empty() ? "" : ", culoom::Options()" + Text;
}

CallText culoom::emitCall(const Emitter &Out, const Directive &D,
                          const std::string &Data) {
  const std::string Loop = Out.Struct.fresh("loop"),
                    Outcome = Out.Struct.fresh("ran");
  std::string Text;
  for (const Variable &Var : Out.R.Variables)
    if (Var.IsLiveOut && !Var.isBehindPointer()) {
      const std::string Field = Loop + "." + Var.Name;
      Text += "if (" +
              (Var.Precondition.empty() ? "" : Var.Precondition + " && ") +
              Outcome + ".changed(" + Field + "))\n" + Var.Spelling + " = " +
              Field + ";\n";
    }
  for (const std::string &Condition : Out.Struct.valueChecks())
    Text += "static_assert(" + Condition +
            ", \"the kernel was generated for another value: run culoom "
            "again\");\n";
  return {Loop + "{" + Out.Struct.initializers() + "}",
          Loop,
          options(D, Out.P, Loop, Data),
          Text,
          Outcome,
          Out.Struct.fresh("fallback")};
}
