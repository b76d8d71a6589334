//===- Grouping.cpp - Small statements that share a launch ----------------===//
//
// In a step of a factorization, a column's norm and the scalar statements
// around it would each be a launch. In a block of their own they are one
// kernel, of one block of threads:
//
//   for (i = k; i < n; ++i)                float pivot;
//     s += a[i][k] * a[i][k];              { for (i = k; i < n; ++i) ...
//   a[k][k] = sqrtf(s);             ->       a[k][k] = sqrtf(s);
//   const float pivot = a[k][k];             pivot = a[k][k]; }
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Lower/Dependences/Candidate.h"
#include "Schedule/Placement.h"
#include "culoom/Syntax/Names.h"
#include "culoom/Syntax/Purity.h"

using namespace clang;
using namespace culoom;

/// The variable of a declaration that can become an assignment, or null.
static const VarDecl *assignableIn(const Stmt &S, const Lowering &In) {
  const auto *Declared = dyn_cast<DeclStmt>(&S);
  const auto *Var = Declared && Declared->isSingleDecl()
                        ? dyn_cast<VarDecl>(Declared->getSingleDecl())
                        : nullptr;
  return Var && Var->getType()->isArithmeticType() && Var->hasInit() &&
                 Var->getInitStyle() == VarDecl::CInit &&
                 Var->hasLocalStorage() &&
                 !Var->isUsableInConstantExpressions(In.Context) &&
                 In.spell(Var->getType().getUnqualifiedType())
             ? Var
             : nullptr;
}

static bool mayJoin(const Region &R, const ProgramNode &Step,
                    const Lowering &In) {
  const Node &N = *Step.Source;
  if (jumpsOut(N) || !rangeWithSemicolon(*N.Source, In.Context) ||
      (isa<DeclStmt>(N.Source) && !assignableIn(*N.Source, In)))
    return false;
  if (!Step.Launched)
    return Step.Does == ProgramNode::HostStmt &&
           isa<Expr, DeclStmt>(N.Source) &&
           llvm::none_of(R.accesses(N), [](const Access &A) {
             return A.IsWrite && A.Var->Type->isPointerType();
           });
  return Step.Launched->isOneThread() || isMinorPartOfStep(R, *Step.Launched);
}

static bool group(ArrayRef<ProgramNode> Run, Lowering &In) {
  std::string Declarations, Statements;
  std::set<std::string> Named;
  for (const ProgramNode &Step : Run) {
    const Stmt &S = *Step.Source->Source;
    const VarDecl *Var = assignableIn(S, In);
    if (!Var) {
      Statements += isa<CompoundStmt>(S)
                        ? In.copy(S) + "\n"
                        : copyStatements(S, In.Context, In.Text);
    } else if (const std::string Name = Var->getNameAsString();
               Named.contains(Name)) {
      // The earlier declaration would hide another variable.
      return false;
    } else {
      Declarations +=
          In.spell(Var->getType().getUnqualifiedType()).value_or("") + " " +
          Name + " = 0;\n";
      Statements += Name + " = " + In.copy(*Var->getInit()) + ";\n";
    }
    forEachName(S, [&](const NameUse &Use) { Named.insert(Use.spelling()); });
  }
  In.Text.replace({Run.front().Source->Source->getBeginLoc(),
                   rangeWithSemicolon(*Run.back().Source->Source, In.Context)
                       .value_or(SourceRange())
                       .getEnd()},
                  Declarations + "{\n" + Statements + "}");
  return true;
}

bool culoom::groupSmallKernels(const Region &R, const ProgramNode &Step,
                               Lowering &In) {
  bool IsAny = false;
  for (const ProgramNode &Child : Step.Children)
    IsAny |= groupSmallKernels(R, Child, In);
  // Outside a host loop, a launch more costs too little to be worth a copy of
  // the region.
  if (Step.Does != ProgramNode::HostBlock || Step.Source->Loops.empty() ||
      !R.ParallelTests.empty())
    return IsAny;
  // Beside a host loop's many launches, one less is no gain.
  if (llvm::is_contained(
          llvm::map_range(Step.Children, std::mem_fn(&ProgramNode::Does)),
          ProgramNode::HostLoop))
    return IsAny;
  const auto IsLaunch = [](const ProgramNode &Each) {
    return Each.Launched.has_value();
  };
  for (ArrayRef<ProgramNode> Rest = Step.Children;
       !(Rest = Rest.drop_until(IsLaunch)).empty();) {
    ArrayRef<ProgramNode> Run = Rest.take_while(
        [&](const ProgramNode &Each) { return mayJoin(R, Each, In); });
    Rest = Rest.drop_front(std::max<size_t>(Run.size(), 1));
    while (!Run.empty() && !IsLaunch(Run.back()))
      Run = Run.drop_back();
    if (llvm::count_if(Run, IsLaunch) > 1 && Run.size() < Step.Children.size())
      IsAny |= group(Run, In);
  }
  return IsAny;
}
