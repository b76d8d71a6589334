//===- Classify.cpp - What may run in parallel ----------------------------===//
//
// A loop is parallel if it carries no dependence, once the patterns of
// Patterns.h have removed the dependences that they can. Reductions, scalar
// promotion and histograms by data are always applied. The dearer patterns are
// tried only on a nest that has no parallel loop without them.
//
//===----------------------------------------------------------------------===//

#include "Classify/Classify.h"
#include "Classify/Histograms.h"
#include "Classify/Parallelism.h"
#include "Classify/Privatization.h"
#include "Classify/Snapshots.h"

using llvm::ArrayRef;
using namespace culoom;

bool Classification::forbidsSpeculation(const std::optional<Obstacle> &Hazard) {
  if (!Hazard || Rules.MaySpeculate)
    return false;
  if (!FirstHazard)
    FirstHazard = Hazard;
  return true;
}

static NestInfo classifyWith(Classification &Nests, const Node &Top,
                             std::vector<Histogram> Histograms,
                             std::vector<PrivateArray> Borrowed,
                             ArrayRef<Snapshot> Snapshots = {}) {
  Exemptions Exempt;
  Exempt.add(Snapshots);
  Exempt.add(Histograms);
  for (const PrivateArray &Each : Borrowed)
    Exempt.Accesses.insert_range(accessesTo(Nests.R, *Each.Var, Top));
  std::vector<Check> Checks;
  Exempt.Promotions = findPromotions(Nests, Top, {}, &Top, Exempt, Checks);

  NestInfo Info =
      findParallelLoops(Nests, Nests.perfectNestAt(Top).Loops, Top, {}, Exempt);
  Info.Promotions = std::move(Exempt.Promotions);
  Info.Histograms = std::move(Histograms);
  Info.Borrowed = std::move(Borrowed);
  Info.Checks.insert(Info.Checks.begin(), Checks.begin(), Checks.end());
  return Info;
}

/// The nest with its anti-dependences removed, if all its loops are then
/// parallel.
static std::optional<NestInfo>
withSnapshots(Classification &Nests, const Node &Top, const NestInfo &Cheap) {
  std::vector<Check> Checks;
  std::vector<Snapshot> Snapshots =
      findSnapshots(Nests, Top, /*OnlyLags=*/Cheap.InOrder.empty(), Checks);
  if (Snapshots.empty())
    return std::nullopt;
  NestInfo Info = classifyWith(Nests, Top, Cheap.Histograms, {}, Snapshots);
  if (!Info.InOrder.empty())
    return std::nullopt;
  addChecks(Info.Checks, Checks);
  Info.Snapshots = std::move(Snapshots);
  return Info;
}

NestInfo culoom::classifyNest(Classification &Nests, const Node &Top) {
  NestInfo Cheap = classifyWith(
      Nests, Top, findHistograms(Nests, Top, AtomicScope::ByData), {});
  // A lag that is known only at run time may fail a check.
  if (Cheap.InOrder.empty() &&
      !llvm::all_of(Cheap.Checks, std::mem_fn(&Check::IsOfStrides)))
    return withSnapshots(Nests, Top, Cheap).value_or(Cheap);
  if (!Cheap.Parallel.empty())
    return Cheap;

  // The nest's last iteration gets a borrowed array itself. That iteration is
  // well defined only if all the loops are parallel.
  if (std::vector<PrivateArray> Borrowed = findBorrowedArrays(Nests, Top);
      !Borrowed.empty())
    if (NestInfo Privatized =
            classifyWith(Nests, Top, Cheap.Histograms, std::move(Borrowed));
        Privatized.InOrder.empty())
      return Privatized;

  if (std::vector<Histogram> More =
          findHistograms(Nests, Top, AtomicScope::LastResort, Cheap.Histograms);
      More.size() > Cheap.Histograms.size())
    if (NestInfo Atomic = classifyWith(Nests, Top, std::move(More), {});
        !Atomic.Parallel.empty())
      return Atomic;
  return withSnapshots(Nests, Top, Cheap).value_or(Cheap);
}
