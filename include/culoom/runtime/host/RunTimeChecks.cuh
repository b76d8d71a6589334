//===- RunTimeChecks.cuh - Alias checks before a launch -------------------===//
//
// Dependence analysis takes different pointers to be different arrays, and
// scalars to lie outside all arrays. These checks compare the address ranges.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_HOST_RUNTIMECHECKS_CUH
#define CULOOM_RUNTIME_HOST_RUNTIMECHECKS_CUH

#include "Array.cuh"
#include "Fallback.cuh"
#include "Region.cuh"
#include "Snapshots.cuh"

namespace culoom::detail {

/// Checks that each array's bounds could be memory that a kernel can use.
inline void checkBounds(Vector<Array> &Arrays, Fallback &InOrder) {
  for (Array &Each : Arrays) {
    if (InOrder.HasBounds && !Each.isPlausible())
      Each.tighten();
    InOrder.assume(Each.isPlausible(), "a subscript is out of range");
    // The host allows misaligned elements, as in a packed struct. A GPU faults.
    InOrder.assume(!Each.isTouched() || Each.Base % Each.Alignment == 0,
                   {Each.Name, " is misaligned"});
  }
}

inline bool isAllowedAlias(const Vector<AllowedAlias> &Allowed,
                           const Array &First, const Array &Second) {
  for (const AllowedAlias &Each : Allowed)
    if (Each.First == First.Field && Each.Second == Second.Field)
      return First.Base == Second.Base &&
             First.ElementBytes == Second.ElementBytes;
  return false;
}

/// Whether a loop that walks both arrays in \p Direction reads each element of
/// \p Input before it stores it as one of \p Output.
inline bool leads(const Array &Input, const Array &Output, int Direction) {
  return Direction && !Input.isWritten() &&
         Input.ElementBytes == Output.ElementBytes && Input.isTight() &&
         Output.isTight() &&
         (Direction > 0 ? Input.begin() >= Output.begin()
                        : Input.end() <= Output.end());
}

/// Checks that no written array overlaps another array, unless a snapshot can
/// serve that one.
CULOOM_COLD inline void checkOverlaps(Vector<Array> &Arrays,
                                      const Vector<AllowedAlias> &Allowed,
                                      int Direction, Snapshots &Copies,
                                      Fallback &InOrder) {
  for (Array *First = Arrays.begin(); First != Arrays.end(); ++First)
    for (Array *Second = First + 1; Second != Arrays.end(); ++Second) {
      if (!(First->isWritten() || Second->isWritten()) ||
          !First->overlaps(*Second) || isAllowedAlias(Allowed, *First, *Second))
        continue;
      First->tighten();
      Second->tighten();
      if (!First->overlaps(*Second))
        continue;
      if (leads(*First, *Second, Direction) ||
          leads(*Second, *First, Direction)) {
        Copies.reserve(nullptr, (First->isWritten() ? Second : First)->Field);
        continue;
      }
      InOrder.require(false, {First->Name, " overlaps ", Second->Name});
      // A store may change an index that an inspector has read.
      InOrder.HasBounds &= !First->HoldsIndices && !Second->HoldsIndices;
    }
}

/// Checks that no store changes a scalar behind its copy in the kernel. If `n`
/// is a reference to `a[3]`, a store to `a[3]` changes the loop's bound.
inline void checkScalars(const Vector<ExposedScalar> &Scalars,
                         const Vector<Array> &Arrays, Fallback &InOrder) {
  const auto Reject = [&](const Phrase &Why) {
    InOrder.assume(false, Why);
    InOrder.HasAliasedScalar = true;
  };
  for (const ExposedScalar &Value : Scalars) {
    for (const Array &Each : Arrays)
      if ((Value.IsWritten || Each.isWritten()) &&
          Each.overlaps(Value.Begin, Value.End))
        Reject({Value.Name, " lies in ", Each.Name});
    for (const ExposedScalar &Other : Scalars)
      if (&Other != &Value && Value.IsWritten && Value.Begin < Other.End &&
          Other.Begin < Value.End)
        Reject({Value.Name, " is also ", Other.Name});
  }
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_HOST_RUNTIMECHECKS_CUH
