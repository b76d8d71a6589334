//===- EmitCall.cpp - The text that stands where the directive did --------===//

#include "Emit.h"

using namespace clang;
using namespace culoom;

static std::string options(const Directive &D, const Region &R) {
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
  const bool AnyWritten = llvm::any_of(R.Variables, [](const Variable &Var) {
    return Var.From == Variable::Captured && Var.Writes &&
           (Var.IsArray || Var.MayAlias);
  });
  for (const Variable &Var : R.Variables)
    if (AnyWritten && Var.MayAlias && !Var.IsArray)
      Text += (Var.Writes ? ".writing(" : ".reading(") + quoted(Var.Spelling) +
              ", " +
              (Var.Precondition.empty()
                   ? "&" + Var.Spelling
                   : Var.Precondition + " ? &" + Var.Spelling + " : nullptr") +
              ")";
  return Text.empty() ? "" : ", culoom::Options()" + Text;
}

std::string culoom::emitCall(const Emitter &Out, const Directive &D) {
  const std::string Loop = Out.Struct.fresh("loop");
  std::string Text = Loop + "{" + Out.Struct.initializers() +
                     "}; culoom::run(" + Loop + ", __FILE__, __LINE__" +
                     options(D, Out.R) + ")) {\n";
  for (const Variable &Var : Out.R.Variables)
    if (Var.IsLiveOut)
      Text +=
          (Var.Precondition.empty() ? "" : "if (" + Var.Precondition + ")\n") +
          Var.Spelling + " = " + Loop + "." + Var.Name + ";\n";
  for (const std::string &Pin : Out.Struct.valuePins())
    Text += "static_assert(" + Pin +
            ", \"the kernel was generated for another value: run culoom "
            "again\");\n";
  return Text;
}
