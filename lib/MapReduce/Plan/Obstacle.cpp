//===- Obstacle.cpp - Why a loop isn't parallel ---------------------------===//

#include "Plan/Obstacle.h"
#include "llvm/Support/ErrorHandling.h"

using namespace culoom;

static Diag diagOf(Obstacle::Kind Cause) {
  switch (Cause) {
  case Obstacle::ArrayConflict:
    return Diag::ArrayConflict;
  case Obstacle::CarriedScalar:
    return Diag::CarriedScalar;
  case Obstacle::BadReduction:
    return Diag::BadReduction;
  case Obstacle::OrderedReduction:
    return Diag::OrderedReduction;
  case Obstacle::EarlyExit:
    return Diag::EarlyExit;
  case Obstacle::NotCounted:
    return Diag::NotCounted;
  case Obstacle::UnboundedArrays:
    return Diag::NoRoom;
  case Obstacle::Speculation:
    return Diag::Speculates;
  case Obstacle::Restructured:
    return Diag::NoLoop;
  }
  llvm_unreachable("an obstacle has no message");
}

Message Obstacle::refusal() const {
  Message Refusal{diagOf(Cause), Loc, {Subject, Detail, Counters}};
  if (Other)
    Refusal.Notes.push_back({Diag::ConflictingAccess, *Other, {Subject}});
  if (IsMisaligned)
    Refusal.Notes.push_back(
        {Diag::Because,
         Loc,
         {"an atomic can't update a misaligned member of a packed struct"}});
  return Refusal;
}

std::string Obstacle::reason() const {
  return Cause == Restructured ? "a nest in it is split into several kernels, "
                                 "or fused with another"
                               : refusal().reason();
}
