//===- Cost.cpp - A rough model of a kernel's time ------------------------===//
//
// A work-span estimate. Each access costs the trips of its in-order loops,
// times the trips of its parallel loops over the threads that run at once. The
// dearest access is the kernel's time. The constants are in Heuristics.h.
//
//===----------------------------------------------------------------------===//

#include "Schedule/Cost.h"
#include "Plan/Heuristics.h"

using namespace culoom;

static double usualTrips(const Region &R, const Loop &L) {
  const std::optional<Integer> Known =
      L.Counter ? constantTrips(R, L) : std::nullopt;
  return Known ? std::max(double(*Known), 1.) : UsualTrips;
}

double culoom::timeOf(const Region &R, const Kernel &K) {
  const Contraction *Product = K.Faster.contraction();
  const bool IsReshaped = Product && Product->IsReshaped;
  const std::vector<const Loop *> Parallel =
                                      loopsOf(IsReshaped ? Product->Grid.loops()
                                                         : K.parallelLoops()),
                                  HostLoops = loopsOf(K.Loops.Host);
  double Launches = 1;
  for (const Loop *L :
       llvm::concat<const Loop *const>(K.Source->Loops, HostLoops))
    Launches *= usualTrips(R, *L);

  const double Width = K.hasNest() ? BusyThreads : BlockThreads,
               Reuse = K.Faster.Tiles && (K.hasOutputs() || Product) ? TileReuse
                                                                     : 1,
               Sync = Product || (K.hasNest() && K.Loops.Serial.empty())
                          ? 0
                          : SyncSteps;
  double Steps = 0;
  for (const Access &A : R.accesses(*K.Source)) {
    double Threads = 1, Serial = 1;
    for (const Loop *L :
         llvm::ArrayRef(A.Loops).drop_front(K.Source->Loops.size()))
      if (!llvm::is_contained(HostLoops, L))
        (llvm::is_contained(Parallel, L) ? Threads : Serial) *=
            usualTrips(R, *L);
    const double Work = Threads / std::min(Threads, Width);
    Steps = std::max(Steps, Serial * (Work / Reuse + Sync));
  }
  // Where no data scatters the atomics, all threads queue at the same elements.
  const bool Queues =
      llvm::any_of(K.Memory.Histograms, [](const Histogram &Each) {
        return !Each.Accesses[0]->Offset.dependsOnData();
      });
  // A snapshot is about as dear as the kernel that reads it.
  Launches *= K.Memory.Snapshots.empty() ? 1 : 2;
  return Launches * (LaunchSteps + Steps) * (Queues ? AtomicDelay : 1);
}

double culoom::timeOf(const Region &R, const ProgramNode &N) {
  double Time = 0;
  for (const Kernel &K : N.kernels())
    Time += timeOf(R, K);
  return Time;
}
