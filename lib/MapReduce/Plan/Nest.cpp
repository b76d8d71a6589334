//===- Nest.cpp - Small queries on loops and accesses ---------------------===//

#include "Plan/Nest.h"
#include "Plan/Heuristics.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/StmtCXX.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;
using namespace culoom;

std::vector<const Loop *> culoom::loopsOf(const Nest &First,
                                          const Nest &Second) {
  std::vector<const Loop *> Loops;
  for (const Node *N : llvm::concat<const Node *const>(First, Second))
    Loops.push_back(N->Repeats);
  return Loops;
}

bool culoom::isCounted(const Variable *Var, const Nest &Loops) {
  return llvm::any_of(Loops, [&](const Node *N) {
    return N->Repeats->Counter == Var || N->Repeats->inductionOf(Var);
  });
}

std::optional<Integer> culoom::constantTrips(const Region &R, const Loop &L) {
  const std::optional<Integer> Width =
      withValues(R, L.High - L.Low).asConstant();
  if (!Width)
    return std::nullopt;
  return *Width < 0 ? 0 : *Width / L.Stride + 1;
}

std::optional<Integer> culoom::constantTrips(const Region &R,
                                             const Nest &Loops) {
  Integer Product = 1;
  for (const Node *N : Loops) {
    const std::optional<Integer> Trips = constantTrips(R, *N->Repeats);
    if (!Trips || Product > INT32_MAX)
      return std::nullopt;
    Product *= *Trips;
  }
  return Product;
}

std::optional<Poly> culoom::stepOf(const Access &A, const Loop &L) {
  const std::optional<Poly> Stride = A.Offset.strideOf(L.Index);
  if (!Stride)
    return std::nullopt;
  return *Stride * (L.IndexFalls ? -L.Stride : L.Stride);
}

Poly culoom::tripCount(const Region &R, const Loop &L) {
  return 1 + (L.Stride == 1 ? L.High - L.Low
                            : R.Math.apply(Atom::FloorQuotient,
                                           {L.High - L.Low, L.Stride}));
}

Poly culoom::atFirstTrip(const Region &R, const Poly &Value, const Loop &L) {
  return R.Math.substitute(Value, L.Index, L.IndexFalls ? L.High : L.Low);
}

Poly culoom::withValues(const Region &R, const Poly &Value) {
  return R.Math.substitute(Value, [](const Atom &A) {
    return A.Value ? std::optional<Poly>(*A.Value) : std::nullopt;
  });
}

bool culoom::variesIn(const Poly &Value, const Nest &Loops) {
  return llvm::any_of(
      Loops, [&](const Node *N) { return Value.variesIn(N->Repeats); });
}

bool culoom::holdsLoop(const Node &N) {
  return N.Repeats || llvm::any_of(N.Children, holdsLoop);
}

uint64_t culoom::sizeInBytes(const Region &R, QualType Type) {
  return R.Context->getTypeSizeInChars(Type).getQuantity();
}

static bool hasOwnBreak(const Stmt &S) {
  return isa<BreakStmt>(S) ||
         (!isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(S) &&
          llvm::any_of(S.children(), [](const Stmt *Child) {
            return Child && hasOwnBreak(*Child);
          }));
}

bool culoom::jumpsOut(const Node &N) {
  return hasOwnBreak(*N.Source) || anySubStmt(*N.Source, [&](const Stmt &S) {
           return llvm::any_of(N.Loops, [&](const Loop *L) {
             return L->Continues.contains(&S);
           });
         });
}

bool culoom::isFused(const Node &N) {
  return N.Restructured && N.Restructured->Fuses;
}

bool culoom::holdsRestructured(const Node &N) {
  return llvm::any_of(N.Children, [&](const Node &Child) {
    return Child.Shape == Node::Distributed ||
           Child.Restructured != N.Restructured || holdsRestructured(Child);
  });
}

bool culoom::isPrivateTo(const Variable &Var, const Node &Scope) {
  return Var.From == Variable::Local && Var.DeclaredAt >= Scope.Begin;
}

bool culoom::isWrittenIn(const Region &R, const Variable &Var, const Node &N) {
  return llvm::any_of(R.accesses(N), [&](const Access &A) {
    return A.Var == &Var && A.IsWrite;
  });
}

bool culoom::hasPureHeader(const Region &R, const Node &N) {
  return llvm::none_of(ownAccesses(R, N), [&](const Access *A) {
    return A->IsWrite && A->Var != N.Repeats->Counter && !A->Var->InCall;
  });
}

AccessGroup culoom::accessesTo(const Region &R, const Variable &Var,
                               const Node &N) {
  AccessGroup Own;
  for (const Access &A : R.accesses(N))
    if (A.Var == &Var)
      Own.push_back(&A);
  return Own;
}

AccessGroup culoom::ownAccesses(const Region &R, const Node &N) {
  AccessGroup Own;
  for (const Access &A : R.accesses(N))
    if (llvm::none_of(N.Children,
                      [&](const Node &Child) { return Child.contains(A); }))
      Own.push_back(&A);
  return Own;
}

bool culoom::hasArrayAccess(ArrayRef<Access> Accesses) {
  return llvm::any_of(Accesses, [](const Access &A) {
    return A.Var->IsArray && !A.Var->InCall;
  });
}

bool culoom::hasWrite(ArrayRef<const Access *> Accesses) {
  return llvm::any_of(Accesses, std::mem_fn(&Access::IsWrite));
}

AccessGroup culoom::writesOf(ArrayRef<const Access *> Accesses) {
  AccessGroup Writes;
  llvm::copy_if(Accesses, std::back_inserter(Writes),
                std::mem_fn(&Access::IsWrite));
  return Writes;
}

std::vector<AccessGroup> culoom::groupsOf(ArrayRef<const Access *> Accesses) {
  std::vector<AccessGroup> Groups;
  std::map<std::pair<const Variable *, std::string>, std::vector<size_t>> Known;
  for (const Access *A : Accesses) {
    std::vector<size_t> &Candidates = Known[{A->Var, A->Offset.key()}];
    const auto Found = llvm::find_if(Candidates, [&](size_t Index) {
      return !A->Var->IsArray || Groups[Index][0]->hasSameTarget(*A);
    });
    if (Found != Candidates.end()) {
      Groups[*Found].push_back(A);
      continue;
    }
    Candidates.push_back(Groups.size());
    Groups.push_back({A});
  }
  return Groups;
}

std::vector<Access> culoom::distinct(ArrayRef<const Access *> Accesses) {
  std::vector<Access> Result;
  for (const AccessGroup &Group : groupsOf(Accesses)) {
    const size_t Start = Result.size();
    llvm::StringSet<> Guards;
    for (const Access *A : Group)
      Guards.insert(A->Guard.key());
    for (const Access *A : Group) {
      Access Own = *A;
      if (Guards.size() > MaxGuards)
        Own.Guard = Own.Loops.empty() ? 1 : Own.Loops.back()->Guard;
      const auto Same = std::find_if(
          Result.begin() + Start, Result.end(), [&](const Access &Earlier) {
            return Earlier.Guard == Own.Guard && Earlier.Loops == Own.Loops;
          });
      if (Same == Result.end())
        Result.push_back(Own);
      else if (Own.IsWrite && !Same->IsWrite)
        *Same = Own;
    }
  }
  return Result;
}

void culoom::addChecks(std::vector<Check> &Into, ArrayRef<Check> More) {
  for (const Check &Each : More)
    if (!llvm::is_contained(Into, Each))
      Into.push_back(Each);
}

bool culoom::shareArrays(const Region &R, const Node &First,
                         const Node &Second) {
  return llvm::any_of(R.accesses(First), [&](const Access &A) {
    return A.Var->IsArray && !accessesTo(R, *A.Var, Second).empty();
  });
}
