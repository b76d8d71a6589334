//===- KernelText.cpp - The user's text in a kernel -----------------------===//

#include "KernelText.h"
#include "Classify/CalledUpdates.h"
#include "Classify/Speculation.h"
#include "Specialize/Operands.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

/// The expression in the region's own text that leads to \p A's element.
static LentElement placeOf(const Region &R, const Access &A) {
  return lentElementOf(R, A).value_or(LentElement{A.Source, false});
}

std::string KernelText::replaceByScalar(const AccessGroup &Accesses,
                                        const std::string &Suffix) {
  const std::string Name =
      Out.Struct.fresh(Accesses[0]->Var->Name + "_" + Suffix);
  llvm::SmallPtrSet<const Expr *, 8> Done;
  for (const Access *A : Accesses) {
    Names[A] = Name;
    // A call that only returns the element is replaced whole.
    const Expr *Site = siteOf(Out.R, *A);
    const LentElement Place =
        Site ? LentElement{Site, false} : placeOf(Out.R, *A);
    if (Done.insert(Place.Argument).second)
      Edited.replace(Place.Argument->getSourceRange(),
                     (Place.IsPointer ? "&" : "") + Name);
  }
  return Name;
}

std::string KernelText::nameOf(const Access *A) const {
  return A->Var->IsArray ? Names.at(A) : A->Var->Name;
}

std::string KernelText::element(const AccessGroup &Accesses,
                                const Node &Scope) const {
  const LentElement Place = placeOf(Out.R, *Accesses[0]);
  const std::string Text =
      Out.inlined(Plain, Scope).copy(Place.Argument->getSourceRange());
  return Place.IsPointer ? "*(" + Text + ")" : Text;
}

std::vector<CalleeClone *> KernelText::clonesFor(const Access &A) {
  std::vector<CalleeClone *> Chain;
  if (!A.InBody->Callee)
    return Chain;
  std::vector<const Expr *> Calls;
  for (const Expr *Call : A.Calls) {
    Calls.push_back(Call);
    CalleeClone *&Own = Clones[Calls];
    if (!Own)
      Own = &Out.Struct.cloneCallee(*cast<CallExpr>(Call),
                                    Chain.empty() ? nullptr : Chain.back(),
                                    Edited);
    Chain.push_back(Own);
  }
  return Chain;
}

SourceRewriter &KernelText::textOf(const Access &A) {
  const std::vector<CalleeClone *> Chain = clonesFor(A);
  return Chain.empty() ? Edited : Chain.back()->Text;
}

bool KernelText::pass(const Access &A, const std::string &Type,
                      const std::string &Name, const std::string &Argument) {
  const std::vector<CalleeClone *> Chain = clonesFor(A);
  const std::string Parameter = Type + " " + Name;
  for (CalleeClone *Each : Chain)
    if (!llvm::is_contained(Each->Parameters, Parameter)) {
      Each->Parameters.push_back(Parameter);
      Each->Arguments.push_back(Each == Chain.front() ? Argument : Name);
    }
  return !Chain.empty();
}

const std::string &KernelText::oldValueOf(const PromotedScalar &Promoted) {
  std::string &Name = OldValues[&Promoted];
  if (Name.empty())
    Name = Out.Struct.fresh(Promoted.Accesses[0]->Var->Name + "_old");
  return Name;
}

std::string KernelText::loads(ArrayRef<PromotedScalar> Promotions,
                              const Node &Scope) {
  std::string Result;
  for (const PromotedScalar &Each : Promotions) {
    const std::string Element = element(Each.Accesses, Scope),
                      Name = nameOf(Each.Accesses[0]),
                      IsTouched = printCondition(Each.IsTouched, Out.Int);
    const std::string Address =
        mayFault(Out.R, placeOf(Out.R, *Each.Accesses[0]).Argument)
            ? IsTouched + " ? &" + Element + " : nullptr"
            : "&" + Element;
    Result += "auto " + Name + " = " +
              (Each.IsTouched == 1
                   ? Element
                   : "culoom::loadIf(" + IsTouched + ", " + Address + ")") +
              ";\n";
    if (Each.MayStay)
      Result += "[[maybe_unused]] const auto " + oldValueOf(Each) + " = " +
                Name + ";\n";
  }
  return Result;
}

std::string KernelText::stores(ArrayRef<PromotedScalar> Promotions,
                               const Node &Scope) {
  std::string Result;
  for (const PromotedScalar &Each : Promotions) {
    const std::string Name = nameOf(Each.Accesses[0]);
    if (Each.IsWritten != 1)
      Result += "if (" + printCondition(Each.IsWritten, Out.Int) + ")\n";
    if (Each.MayStay)
      Result +=
          "if (culoom::differs(" + Name + ", " + oldValueOf(Each) + "))\n";
    Result += element(Each.Accesses, Scope) + " = " + Name + ";\n";
  }
  return Result;
}

void KernelText::returnForContinue(const Loop &L) {
  for (const Stmt *Each : L.Continues)
    Edited.replace(Each->getSourceRange(), "return");
}

std::string KernelText::over(const Nest &Loops, const std::string &Body,
                             const ParameterList &More,
                             const ParameterList &First) const {
  ParameterList All = First;
  for (const Node *N : Loops) {
    const Variable &Counter = *N->Repeats->Counter;
    All.emplace_back(Out.Struct.spell(Counter.Type).value_or("auto"),
                     Counter.Name);
  }
  llvm::append_range(All, More);
  return "(" + Out.Struct.parametersFor(All, Body) + ") {\n" + Body + "}";
}

static void allowUnusedWithin(SourceRewriter &Text, const Node &N) {
  allowUnusedIn(Text, *N.Source);
  if (N.Shape == Node::Block || N.Shape == Node::Branch)
    for (const Node &Each : N.Children)
      allowUnusedWithin(Text, Each);
}

std::string culoom::copyStatements(SourceRewriter Text,
                                   ArrayRef<const Node *> Statements) {
  return listOf(
      Statements,
      [&](const Node *N) {
        allowUnusedWithin(Text, *N);
        return Text.copyStatement(*N->Source) + "\n";
      },
      "");
}

AccessGroup culoom::distinctWrites(const AccessGroup &Accesses) {
  AccessGroup Writes;
  for (const Access *A : writesOf(Accesses))
    if (A->InBody->Callee || llvm::none_of(Writes, [&](const Access *Other) {
          return Other->Writer == A->Writer;
        }))
      Writes.push_back(A);
  return Writes;
}
