//===- Payoff.cpp - Whether a directive is worth suggesting ---------------===//
//
// A roofline model of one CPU core against the launches and the copies. It only
// has to tell orders of magnitude apart. Sizes come from constants, from the
// calls in sight and from the arrays' types; any other is assumed.
//
//===----------------------------------------------------------------------===//

#include "Payoff.h"
#include "culoom/Analysis/Callers.h"
#include "culoom/Basic/Text.h"
#include "culoom/Syntax/Control.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace clang;
using namespace culoom;

/// In nanoseconds. A core's operation may be one lane of a vector's.
static constexpr double CoreOperation = 0.25, CoreByte = 0.1, CopiedByte = 0.1,
                        Launch = 5000, Wait = 10000;
/// How much faster a GPU is than a core: at its best, and on one thread.
static constexpr double GpuSpeed = 100, ThreadSpeed = 0.05;
static constexpr double LeastSpeedup = 4;
/// The trips of a loop of unknown length, by how many such loops are nested.
static constexpr double AssumedTrips[] = {1 << 20, 1024, 256, 64};

/// The operations that \p S does itself, in the time of an addition.
static double operationsIn(const Stmt &S) {
  constexpr double OfCall = 40, OfDivision = 8;
  double Total = 0;
  anySubStmt(S, [&](const Stmt &Part) {
    if (const auto *Op = dyn_cast<BinaryOperator>(&Part))
      Total +=
          Op->getOpcode() == BO_Assign ? 0
          : llvm::is_contained({BO_Div, BO_DivAssign, BO_Rem}, Op->getOpcode())
              ? OfDivision
          : Op->getType()->isRealFloatingType() ? 2
                                                : 0.5;
    else if (const auto *Call = dyn_cast<CallExpr>(&Part);
             Call && Call->getDirectCallee() &&
             isLibrary(*Call->getDirectCallee()) &&
             !isa<CXXMethodDecl>(Call->getDirectCallee()))
      Total +=
          Call->getType()->isRealFloatingType() && Call->isPRValue() &&
                  !llvm::any_of(
                      std::array{"fabs", "fmin", "fmax", "abs"},
                      [&](StringRef Cheap) {
                        return StringRef(
                                   Call->getDirectCallee()->getNameAsString())
                            .starts_with(Cheap);
                      })
              ? OfCall
              : 2;
    return false;
  });
  return Total;
}

namespace {

class Estimate {
public:
  Estimate(const Plan &P, const Site &At)
      : P(P), R(*P.Model), At(At), Around(loopAround(*At.Body, *At.Function)) {
    size_t Deepest = 0;
    for (const Access &A : R.Accesses)
      Deepest =
          std::max<size_t>(Deepest, llvm::count_if(A.Loops, [&](const Loop *L) {
                             return !knownTrips(*L);
                           }));
    // If each trip of a loop outside gives the region another row, the problem
    // has one more dimension.
    Assumed = AssumedTrips[std::clamp<size_t>(
                               Deepest + (Deepest && movesWithOuterLoop()), 1,
                               std::size(AssumedTrips)) -
                           1];
  }

  std::optional<Message> judge(SourceLocation Loc);

private:
  std::optional<Integer> valueOf(const Poly &Value) const {
    return R.Math
        .substitute(Value,
                    [](const Atom &A) -> std::optional<Poly> {
                      if (A.Value)
                        return *A.Value;
                      const std::optional<int64_t> Given =
                          A.Op == Atom::Invariant && A.Var && A.Var->Decl &&
                                  A.Var->Decl->getType()->isIntegerType()
                              ? largestValue(*A.Var->Decl)
                              : std::nullopt;
                      return Given ? std::optional<Poly>(Integer(*Given))
                                   : std::nullopt;
                    })
        .asConstant();
  }

  std::optional<double> knownTrips(const Loop &L) {
    const auto [Entry, IsNew] = Known.try_emplace(&L);
    if (!IsNew)
      return Entry->second;
    std::optional<double> &Trips = Entry->second;
    if (const std::optional<Integer> Counted =
            L.Counter ? valueOf(tripCount(R, L)) : std::nullopt)
      Trips = double(std::max<Integer>(*Counted, 1));
    // A loop doesn't pass the end of an array.
    for (const Access &A : R.accesses(L))
      if (const auto *Sized = R.Context->getAsConstantArrayType(A.Var->Type);
          Sized && A.Offset.variesIn(&L) && !A.Offset.dependsOnData() &&
          L.Index && A.Offset.strideOf(L.Index))
        Trips =
            std::min(Trips.value_or(INFINITY),
                     double(R.Context->getConstantArrayElementCount(Sized)));
    return Trips;
  }

  double trips(const Loop &L) {
    constexpr double OfData = 16;
    if (const std::optional<double> Own = knownTrips(L))
      return *Own;
    if (!L.Counter || L.High.dependsOnData())
      return OfData;
    if (L.Counter->Decl && !L.Counter->InCall)
      Guessed.insert("'" + L.Counter->Spelling + "'");
    HasGuess = true;
    return Assumed;
  }

  double trips(ArrayRef<const Loop *> Loops) {
    double Product = 1;
    for (const Loop *L : Loops)
      Product *= trips(*L);
    return Product;
  }

  bool movesWithOuterLoop() const {
    const auto Moves = [&](const Variable *Var) {
      return Var && Var->Decl &&
             (Around->getSourceRange().fullyContains(Var->Decl->getLocation()));
    };
    return Around && llvm::any_of(R.Accesses, [&](const Access &A) {
             return A.Var->IsArray && A.Var->From == Variable::Captured &&
                    (Moves(A.Var) || A.Offset.mentions([&](const Atom &Part) {
                      return Part.Op == Atom::Invariant && Moves(Part.Var);
                    }));
           });
  }

  double operations(const Node &N) {
    double Total = N.Children.empty() && N.Source ? operationsIn(*N.Source) : 0;
    for (const Node &Each : llvm::concat<const Node>(N.Children, N.Calls))
      Total += operations(Each);
    return N.Repeats ? Total * trips(*N.Repeats) : Total;
  }

  /// The bytes of its array that \p A touches.
  double footprint(const Access &A) {
    double Elements = 1;
    for (const Loop *L : A.Loops)
      if (A.Offset.variesIn(L))
        Elements *= trips(*L);
    return Elements * double(sizeInBytes(R, A.Type));
  }

  const Plan &P;
  const Region &R;
  const Site &At;
  const Stmt *Around;
  double Assumed = 0;
  std::map<const Loop *, std::optional<double>> Known;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Guessed;
  bool HasGuess = false;
};

} // namespace

std::optional<Message> Estimate::judge(SourceLocation Loc) {
  // For each array, the bytes that are read and those that are written.
  llvm::MapVector<const Variable *, std::array<double, 2>> Bytes;
  for (const Access &A : R.Accesses)
    if (A.Var->IsArray && A.Var->From == Variable::Captured)
      Bytes[A.Var][A.IsWrite] = std::max(Bytes[A.Var][A.IsWrite], footprint(A));
  double Touched = 0, Copied = 0, Fixed = 0, Copies = 0;
  std::vector<std::string> Unplaced;
  for (const auto &[Var, Own] : Bytes) {
    const Home Where = Var->Decl ? homeOf(*Var->Decl) : Home::Unknown;
    const double Both = Own[0] + Own[1];
    Touched += Both;
    Copied += Where == Home::Device ? 0 : Both;
    Copies += Where != Home::Device;
    Fixed += Where == Home::Fixed ? Both : 0;
    if (Where == Home::Unknown)
      Unplaced.push_back("'" + Var->Spelling + "'");
  }

  const double Operations = operations(R.Root);
  double OnCore = Operations * CoreOperation, OnGpu = Wait, Passes = 1;
  for (const Kernel &K : P.kernels()) {
    const double Launches = trips(K.Source->Loops),
                 Threads = trips(loopsOf(K.parallelLoops()));
    Passes = std::max(Passes, Launches);
    OnGpu +=
        Launches * (Launch + operations(*K.Source) * CoreOperation /
                                 std::min(GpuSpeed, Threads * ThreadSpeed));
  }
  OnCore = std::max(OnCore, Touched * Passes * CoreByte);

  // The heap keeps data on the GPU between entries. That helps only if there
  // are several.
  const double WithCopies = OnGpu + Copied * CopiedByte + Copies * Wait,
               WithHeap = OnGpu + Fixed * CopiedByte;
  const bool NeedsHeap = OnCore < LeastSpeedup * WithCopies;
  if (NeedsHeap &&
      (OnCore < LeastSpeedup * WithHeap ||
       llvm::none_of(
           llvm::make_second_range(Bytes),
           [](const auto &Own) { return Own[0] > 0; }) ||
       (Around ? movesWithOuterLoop() : !isCalledInLoop(*At.Function))))
    return std::nullopt;

  std::string Text =
      NeedsHeap ? "it runs again and again, but gains only if its data stays "
                  "on the GPU: build with the managed heap"
      : Copied
          ? llvm::formatv(
                "it does about {0:F0} operations for each byte that is copied",
                std::max(Operations / Copied, 1.0))
                .str()
          : "it copies nothing";
  std::vector<std::string> Assumptions;
  if (HasGuess)
    Assumptions.push_back(llvm::formatv(
        "{0:F0} trips for {1}", Assumed,
        Guessed.empty() ? "each loop" : inWords(Guessed.getArrayRef())));
  if (!Unplaced.empty())
    Assumptions.push_back("host memory for " + inWords(Unplaced));
  if (!Assumptions.empty())
    Text += ". This assumes " + llvm::join(Assumptions, ", and ");
  Message Found{Diag::Payoff, Loc, {Text}};
  Found.Saving = OnCore - (NeedsHeap ? WithHeap : WithCopies);
  return Found;
}

void culoom::estimatePayoff(const Plan &P, const Directive &D, const Site &At,
                            std::vector<Message> &Messages) {
  if (std::optional<Message> Found = Estimate(P, At).judge(D.Loc))
    Messages.push_back(std::move(*Found));
}
