//===- Summary.cuh - Each region's totals over the process ----------------===//
//
// Only CULOOM_TRACE=summary and runs in order come here, so an ordinary run
// takes no lock. The records are never freed, since regions may run in static
// destructors. They hold copies of their strings, since a library that ran a
// region may be unloaded before the exit.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_RUNTIME_TRACE_SUMMARY_CUH
#define CULOOM_RUNTIME_TRACE_SUMMARY_CUH

#include "../heap/Shared.cuh"
#include "../host/Error.cuh"
#include "../host/System.cuh"
#include "../host/Vector.cuh"
#include "Trace.cuh"

namespace culoom::detail {

class Summary {
public:
  /// \p Reason is empty unless the run was in order.
  CULOOM_RARE void addRun(const Site &Where, const RunCounts &Run,
                          const Phrase &Reason) {
    const LockGuard Guard = lock();
    RegionRecord &Record = recordOf(Where);
    ++Record.Calls;
    Record.Total.Launches += Run.Launches;
    Record.Total.SerialLaunches += Run.SerialLaunches;
    Record.Total.BytesIn += Run.BytesIn;
    Record.Total.BytesOut += Run.BytesOut;
    Record.Total.Milliseconds += Run.Milliseconds;
    if (Reason.isEmpty())
      return;
    ++Record.InOrderCalls;
    const auto &[First, Second, Third, Fourth] = Reason.Parts;
    std::snprintf(Record.LastReason, sizeof Record.LastReason, "%s%s%s%s",
                  First, Second, Third, Fourth);
  }

  /// An array is known by its address, since each region has its own name for
  /// it.
  CULOOM_RARE void addUpload(const Site &Where, const char *Name, Int Address,
                             std::size_t Bytes) {
    const LockGuard Guard = lock();
    UploadRecord &Record = recordOf(Address);
    if (!Record.Times++) {
      Record.FirstUser = &recordOf(Where);
      std::snprintf(Record.Name, sizeof Record.Name, "%s", Name);
    }
    Record.Bytes += Bytes;
  }

  /// Adds to a region's time in order. Returns true in the one call that takes
  /// that time to \p Limit.
  CULOOM_RARE bool passesLimit(const Site &Where, double Milliseconds,
                               double Limit) {
    const LockGuard Guard = lock();
    double &Total = recordOf(Where).InOrderMilliseconds;
    const bool WasBelow = Total < Limit;
    Total += Milliseconds;
    return WasBelow && Total >= Limit;
  }

  /// Prints the runs since the last call, if there were any.
  CULOOM_RARE void print() {
    const LockGuard Guard(Lock);
    if (printRegions())
      printHints();
    Regions = nullptr;
    Uploads = nullptr;
  }

private:
  struct RegionRecord {
    RegionRecord *Next;
    Vector<char> File;
    int Line;
    Count Calls = 0, InOrderCalls = 0;
    RunCounts Total = {};
    double InOrderMilliseconds = 0;
    char LastReason[160] = "";
  };
  struct UploadRecord {
    UploadRecord *Next;
    Int Address;
    Count Times = 0, Bytes = 0;
    const RegionRecord *FirstUser = nullptr;
    char Name[80] = "";
  };
  static constexpr int MaxUploadRecords = 4096, MaxHints = 3;
  /// The fewest uploads of one array that get a hint.
  static constexpr Count RepeatedUploads = 5;

  /// A child process starts with no records. Another thread of its parent may
  /// have held the lock.
  LockGuard lock();

  CULOOM_RARE RegionRecord &recordOf(const Site &Where) {
    for (RegionRecord *Each = Regions; Each; Each = Each->Next)
      if (Each->Line == Where.Line &&
          !std::strcmp(Each->File.begin(), Where.File))
        return *Each;
    Vector<char> File(std::strlen(Where.File) + 1);
    std::memcpy(File.begin(), Where.File, File.size());
    return *(Regions = new RegionRecord{Regions, std::move(File), Where.Line});
  }

  /// When the list is full, the array with the fewest uploads is forgotten.
  CULOOM_RARE UploadRecord &recordOf(Int Address) {
    UploadRecord *Rarest = Uploads;
    int Length = 0;
    for (UploadRecord *Each = Uploads; Each; Each = Each->Next, ++Length) {
      if (Each->Address == Address)
        return *Each;
      Rarest = Each->Times < Rarest->Times ? Each : Rarest;
    }
    if (Length == MaxUploadRecords)
      return *Rarest = {Rarest->Next, Address};
    return *(Uploads = new UploadRecord{Uploads, Address});
  }

  /// The slowest comes first. Returns whether there were any.
  CULOOM_RARE bool printRegions() const {
    struct Row {
      double Rank;
      const RegionRecord *Record;
    };
    Vector<Row> Rows;
    for (const RegionRecord *Each = Regions; Each; Each = Each->Next)
      if (Each->Calls)
        Rows.add({-Each->Total.Milliseconds, Each});
    if (Rows.isEmpty())
      return false;
    Rows.sortBy<&Row::Rank>();
    std::fprintf(stderr,
                 "culoom: summary\n%8s %9s %10s %14s %14s %11s %8s  %s\n",
                 "calls", "launches", "one thread", "bytes in", "bytes out",
                 "ms", "in order", "region");
    for (const auto &[Rank, Each] : Rows)
      std::fprintf(
          stderr,
          "%8llu %9llu %10llu %14llu %14llu %11.3f %8llu  %s:%d%s%s%s\n",
          Each->Calls, Each->Total.Launches, Each->Total.SerialLaunches,
          Each->Total.BytesIn, Each->Total.BytesOut, Each->Total.Milliseconds,
          Each->InOrderCalls, Each->File.begin(), Each->Line,
          Each->InOrderCalls ? " (" : "", Each->LastReason,
          Each->InOrderCalls ? ")" : "");
    return true;
  }

  /// Names the repeated uploads that moved the most bytes.
  CULOOM_RARE void printHints() const {
    struct Hint {
      Int Rank;
      const UploadRecord *Record;
    };
    Vector<Hint> Hints;
    for (const UploadRecord *Each = Uploads; Each; Each = Each->Next)
      if (Each->Times >= RepeatedUploads)
        Hints.add({-Int(Each->Bytes), Each});
    Hints.sortBy<&Hint::Rank>();
    for (std::size_t Index = 0; Index < Hints.size() && Index < MaxHints;
         ++Index) {
      const UploadRecord &Each = *Hints[Index].Record;
      std::fprintf(
          stderr,
          "%s:%d: culoom: hint: %s was uploaded %llu times, %llu bytes "
          "in all; to keep it on the GPU, %s"
          "allocate it with cudaMallocManaged\n",
          Each.FirstUser->File.begin(), Each.FirstUser->Line, Each.Name,
          Each.Times, Each.Bytes,
          __atomic_load_n(&heap::NeedsPrefetch, __ATOMIC_RELAXED)
              ? ""
              : "build with -DCULOOM_MANAGED_HEAP or ");
    }
  }

  pthread_mutex_t Lock;
  RegionRecord *Regions;
  UploadRecord *Uploads;
  bool WatchesForks;
};

/// Is zeroed before any constructor runs, and has no destructor.
inline Summary &summary() {
  static Summary Shared;
  return Shared;
}

inline LockGuard Summary::lock() {
  if (!__atomic_exchange_n(&WatchesForks, true, __ATOMIC_RELAXED))
    onFork(nullptr, nullptr, [] {
      summary() = {};
      summary().WatchesForks = true;
    });
  return LockGuard(Lock);
}

/// Runs after the static destructors and the `atexit` functions, which may run
/// regions too.
__attribute__((__destructor__)) inline void printSummary() {
  summary().print();
}

} // namespace culoom::detail

#endif // CULOOM_RUNTIME_TRACE_SUMMARY_CUH
