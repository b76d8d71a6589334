//===- Inspectors.cpp - Bounds for subscripts from data -------------------===//
//
// The inspector-executor scheme. An inspector runs before the region, so it may
// read only what no store of the region's reaches: a flow dependence test. It
// also reads only within an array's bounds, so the inspectors of `x[column[k]]`
// go in the order of the accesses, first `column` and then `x`.
//
//===----------------------------------------------------------------------===//

#include "Inspectors.h"
#include "AddressSlice.h"

using llvm::ArrayRef;
using namespace culoom;

/// Whether \p Read may get what \p Write stored, if both are of one array. If
/// not, adds the checks on which that rests to \p Checks.
static bool mayFlow(const Region &R, DependenceAnalysis &Deps, Access Write,
                    const Access &Read, std::vector<Check> &Checks) {
  Write.Var = Read.Var;
  const ArrayRef<const Loop *> Common(
      Write.Loops.data(),
      std::ranges::mismatch(Write.Loops, Read.Loops).in1 - Write.Loops.begin());
  const auto Depends = [&](ArrayRef<const Loop *> Same, const Loop *Across) {
    const DependenceResult Found =
        Deps.mayDepend(Write, Read, R.Root, Same, Across, Across != nullptr);
    addChecks(Checks, Found.Checks);
    return Found.IsPossible;
  };
  for (const auto [Level, L] : llvm::enumerate(Common))
    if (Depends(Common.take_front(Level), L->Counter ? L : nullptr))
      return true;
  return Write.Order < Read.Order && Depends(Common, nullptr);
}

namespace {

class InspectorPlanner {
public:
  InspectorPlanner(Plan &P, DependenceAnalysis &Deps)
      : P(P), R(*P.Model), Deps(Deps) {
    for (ArrayUse &Use : P.Data.Arrays) {
      Uses[Use.Var] = &Use;
      for (const Access &A : Use.Touched.Open) {
        Use.WritesByData |= A.IsWrite && !Use.IsOnDevice;
        Uninspected.push_back(&A);
      }
      // A search reads rows that the loop may never reach, so it must know that
      // they are long enough.
      if (Use.Rows && !Use.IsOnDevice &&
          (!Use.holdsContainers() || R.IsSearch)) {
        Tables[Use.Rows] = &Use;
        // Either of two swapped tables may play either role.
        for (const Access &A : R.Accesses)
          if (A.Var == Use.Rows || Use.Rows->Alternates.contains(A.Var)) {
            RowAccesses.emplace_back(A).Var = Use.Rows;
            Uninspected.push_back(&RowAccesses.back());
          }
      }
    }
    std::ranges::sort(Uninspected, {}, &Access::Order);
  }

  void run() {
    if (llvm::all_of(Uninspected, [&](const Access *A) {
          return !A->Var->Table && Uses.at(A->Var)->IsOnDevice;
        }))
      return;
    const ValueOrigins Origins(*P.Model);
    std::vector<AddressSlice> Slices;
    for (const Access *A : AccessGroup(Uninspected))
      if (std::optional<AddressSlice> Found = sliceAddress(
              Origins, *A, [&](const Access &Load, unsigned Point) {
                return isReadable(Load, Point);
              })) {
        llvm::erase(Uninspected, A);
        Slices.push_back(std::move(*Found));
      }

    llvm::SmallPtrSet<const Variable *, 8> Wanted;
    for (ArrayUse &Use : P.Data.Arrays) {
      if (Use.IsOnDevice || !Use.Touched.Unbounded)
        continue;
      const auto Left = std::ranges::find(Uninspected, Use.Var, &Access::Var);
      Use.IsInspected = Left == Uninspected.end();
      Use.Touched.Unbounded =
          Use.IsInspected ? nullptr : &R.Accesses[(*Left)->Order];
      if (Use.IsInspected)
        Wanted.insert(Use.Var);
    }
    for (const auto &[Rows, Use] : Tables)
      if (const auto Left = std::ranges::find(Uninspected, Rows, &Access::Var);
          Left != Uninspected.end())
        Use->UnboundedRow = &R.Accesses[(*Left)->Order];
      else
        Wanted.insert(Rows);
    // An array that needs no bounds itself may hold another array's indices.
    std::vector<const AddressSlice *> Kept;
    for (const AddressSlice &Each : llvm::reverse(Slices))
      if (Wanted.contains(Each.Code.Array)) {
        Wanted.insert_range(Each.Code.Sources.keys());
        Kept.push_back(&Each);
      }
    for (const AddressSlice *Each : llvm::reverse(Kept))
      keep(*Each);
  }

private:
  /// Whether no store to \p Stored comes before \p Load, if both are one array.
  bool seesOldValue(const Access &Load, const Variable &Stored,
                    std::vector<Check> &Checks) const {
    return llvm::none_of(R.Accesses, [&](const Access &A) {
      return A.IsWrite && A.Var == &Stored && mayFlow(R, Deps, A, Load, Checks);
    });
  }

  /// Whether an inspector can repeat \p Load for the access numbered \p Point.
  bool isReadable(const Access &Load, unsigned Point) const {
    const ArrayUse *Use = Uses.lookup(Load.Var);
    std::vector<Check> Ignored;
    return Use && !Use->Touched.Vague && Load.Var->Alternates.empty() &&
           llvm::none_of(Uninspected,
                         [&](const Access *A) {
                           return A->Var == Load.Var && A->Order < Point;
                         }) &&
           seesOldValue(Load, *Load.Var, Ignored);
  }

  void keep(const AddressSlice &Slice) {
    for (const Access *Load : Slice.Loads) {
      seesOldValue(*Load, *Load->Var, P.Assumptions);
      std::erase_if(P.Data.AllowedAliases, [&](const auto &Pair) {
        std::vector<Check> Checks;
        return (Pair.first == Load->Var || Pair.second == Load->Var) &&
               (!seesOldValue(
                    *Load,
                    *(Pair.first == Load->Var ? Pair.second : Pair.first),
                    Checks) ||
                !Checks.empty());
      });
    }
    // The read and the write of `++bins[key[i]]` need one inspector.
    if (llvm::none_of(P.Data.Inspectors, [&](const Inspector &Each) {
          return Each.Array == Slice.Code.Array &&
                 Each.Steps == Slice.Code.Steps;
        }))
      P.Data.Inspectors.push_back(Slice.Code);
  }

  Plan &P;
  const Region &R;
  DependenceAnalysis &Deps;
  /// By an array, and by the rows of a table of pointers that may be copied.
  llvm::DenseMap<const Variable *, ArrayUse *> Uses, Tables;
  std::deque<Access> RowAccesses;
  /// The accesses that neither a box nor an inspector covers so far.
  AccessGroup Uninspected;
};

} // namespace

void culoom::planInspectors(Plan &P, DependenceAnalysis &Deps) {
  InspectorPlanner(P, Deps).run();
  for (ArrayUse &Use : P.Data.Arrays)
    Use.Touched.Open.clear();
}
