// Blocks run one after another, or a few at a time under a seed. When those
// that have started wait in loops, more are started, up to as many as the
// device would hold.

#include "Device/Grid.h"
#include "Device/Block.h"
#include "Device/Memory.h"
#include "Support/Options.h"
#include <cfenv>
#include <chrono>
#include <cstring>
#include <memory>

using namespace llvm;

namespace culoom::sim {
namespace {

constexpr size_t SeededBlocks = 3;
/// Blocks that poll this often each are taken to wait, even if what they read
/// or write keeps changing.
constexpr uint64_t PollsWhileWaiting = 1 << 14;
/// A host thread may be what a kernel waits for, so the limit is a time.
constexpr std::chrono::seconds Patience(2);

/// Hands out block numbers. A seed shuffles each wave of as many as fit on the
/// device, so a block may still wait for any earlier one, as CUB's scans do.
class BlockQueue {
public:
  BlockQueue(uint64_t Total, uint64_t WaveSize)
      : Total(Total), WaveSize(WaveSize) {}

  bool empty() const { return Wave.empty() && Queued == Total; }

  uint64_t pop() {
    if (!options().Seed)
      return Queued++;
    if (Wave.empty()) {
      while (Queued < Total && Wave.size() < WaveSize)
        Wave.push_back(Queued++);
      llvm::shuffle(Wave.begin(), Wave.end(), randomness());
    }
    return Wave.pop_back_val();
  }

private:
  uint64_t Total;
  uint64_t WaveSize;
  uint64_t Queued = 0;
  SmallVector<uint64_t> Wave;
};

/// Tells when a launch has done nothing but wait for too long.
class Watchdog {
public:
  bool hasExpired(uint64_t Progress) {
    auto Now = std::chrono::steady_clock::now();
    if (std::exchange(LastProgress, Progress) != Progress) {
      Since = Now;
      Rounds = 0;
    }
    // The rounds keep a process that was suspended from counting as stuck.
    return ++Rounds > 300 && Now - Since > Patience;
  }

private:
  uint64_t LastProgress = ~0ULL;
  uint64_t Rounds = 0;
  std::chrono::steady_clock::time_point Since;
};

} // namespace

void Grid::runBlocks() {
  const size_t Capacity =
      size_t(options().Multiprocessors) *
      occupancy(volume(Config.Block),
                Kernel.StaticSharedBytes + Config.DynamicShared);
  BlockQueue Queue(volume(Config.Grid), Capacity);
  const size_t Usual = options().Seed ? SeededBlocks : 1;
  size_t Wanted = Usual;
  std::vector<std::unique_ptr<Block>> Resident;
  std::vector<std::unique_ptr<Block>> Spare;
  Watchdog Dog;

  while (!Aborted && !(Queue.empty() && Resident.empty())) {
    while (Resident.size() < Wanted && !Queue.empty()) {
      if (Spare.empty())
        Spare.push_back(std::make_unique<Block>(*this));
      Resident.push_back(std::move(Spare.back()));
      Spare.pop_back();
      Resident.back()->reset(Queue.pop());
    }
    const uint64_t Before = Progress;
    bool AnySpins = false;
    for (std::unique_ptr<Block> &Each : Resident) {
      Pause Why = Aborted ? Pause::Done : Each->run();
      AnySpins |= Why == Pause::Spinning;
      if (Why == Pause::Done) {
        if (Races)
          Races->finish(Each->Number);
        Spare.push_back(std::move(Each));
        Polls = 0;
      }
    }
    std::erase(Resident, nullptr);
    const bool IsIdle = AnySpins && Progress == Before;
    Wanted = IsIdle || Polls > PollsWhileWaiting * Resident.size()
                 ? std::min(2 * Resident.size(), Capacity)
                 : Usual;
    if (IsIdle && Dog.hasExpired(Progress))
      fault("stuck: the " + Twine(Resident.size()) +
            " resident blocks wait for memory that nothing changes\n  in " +
            Kernel.Name);
  }
}

void Grid::run() {
  if (!Kernel.Kernel->UnknownDirective.empty())
    unimplemented("the directive " + Kernel.Kernel->UnknownDirective + " of " +
                  Kernel.Name);
  Allocation *Barrier = nullptr;
  if (Config.Cooperative) {
    Barrier = Memory::get().reserve(8, MemoryKind::Pinned);
    Memory::get().commit(*Barrier);
    std::memset(Barrier->Data, 0, Barrier->Size);
    Workspace = Barrier->Base;
  }

  if (options().Seed && volume(Config.Grid) > 1)
    Races = std::make_unique<GlobalRaces>();

  // The program's rounding and flushing modes must not reach the device.
  std::fenv_t HostEnvironment;
  std::fegetenv(&HostEnvironment);
  std::fesetenv(FE_DFL_ENV);
  if (!options().DryRun)
    runBlocks();
  std::fesetenv(&HostEnvironment);

  if (Barrier)
    Memory::get().release(*Barrier);
  if (!options().StatsFile.empty())
    stats().Launches.push_back(
        {Kernel.Name, Kernel.Kernel->Name.str(), Config.Grid, Config.Block,
         uint64_t(Kernel.StaticSharedBytes) + Config.DynamicShared, Counts});
}

} // namespace culoom::sim
