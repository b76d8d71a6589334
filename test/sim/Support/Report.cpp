#include "Support/Report.h"
#include "Support/Options.h"
#include "Support/Protocol.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/raw_ostream.h"
#include <cstdio>
#include <cstdlib>

using namespace llvm;

namespace culoom::sim {

Stats &stats() {
  static auto *All = new Stats;
  return *All;
}

static void writeLaunch(json::OStream &Out, const LaunchStats &Launch) {
  const Counters &Counts = Launch.Counts;
  Out.attribute("kernel", Launch.Kernel);
  Out.attribute("symbol", Launch.Symbol);
  Out.attribute("grid", json::Array(Launch.Grid));
  Out.attribute("block", json::Array(Launch.Block));
  Out.attribute("shared_bytes", Launch.SharedBytes);
  Out.attribute("instructions", Counts.Instructions);
  Out.attribute("load_requests", Counts.LoadRequests);
  Out.attribute("load_sectors", Counts.LoadSectors);
  Out.attribute("store_requests", Counts.StoreRequests);
  Out.attribute("store_sectors", Counts.StoreSectors);
  Out.attribute("shared_requests", Counts.SharedRequests);
  Out.attribute("shared_wavefronts", Counts.SharedWavefronts);
  Out.attribute("local_requests", Counts.LocalRequests);
  Out.attribute("shuffles", Counts.Shuffles);
  Out.attribute("atomics", Counts.Atomics);
  Out.attribute("mmas", Counts.Mmas);
}

static void say(StringRef Level, const Twine &Message) {
  std::fputs(("culoom-sim: " + Level + ": " + Message + "\n").str().c_str(),
             stderr);
}

void writeStats() {
  const std::string &Path = options().StatsFile;
  if (Path.empty())
    return;
  std::error_code Error;
  raw_fd_ostream File(Path, Error);
  if (Error)
    return say("error", "cannot write " + Path + ": " + Error.message());
  json::OStream Out(File);
  Out.object([&] {
    Out.attributeArray("launches", [&] {
      for (const LaunchStats &Launch : stats().Launches)
        Out.object([&] { writeLaunch(Out, Launch); });
    });
    Out.attribute("h2d_bytes", stats().HostToDeviceBytes);
    Out.attribute("d2h_bytes", stats().DeviceToHostBytes);
    Out.attribute("allocations", stats().Allocations);
    Out.attribute("synchronizations", stats().Synchronizations);
    if (options().Migrations) {
      Out.attribute("migrated_bytes", stats().MigratedBytes);
      Out.attribute("device_page_faults", stats().DevicePageFaults);
      Out.attribute("prefetches", stats().Prefetches);
    }
  });
  File << '\n';
}

static std::string &deviceOutput() {
  static auto *Text = new std::string;
  return *Text;
}

void printFromDevice(StringRef Text) { deviceOutput() += Text; }

void flushDeviceOutput() {
  std::string &Text = deviceOutput();
  std::fwrite(Text.data(), 1, Text.size(), stdout);
  Text.clear();
}

[[noreturn]] static void stop(int Status, StringRef Level,
                              const Twine &Message) {
  flushDeviceOutput();
  std::fflush(stdout);
  say(Level, Message);
  writeStats();
  // The program's exit handlers would call back into a half-done launch.
  std::_Exit(Status);
}

void fault(const Twine &Message) { stop(FaultStatus, "fault", Message); }

void unimplemented(const Twine &Message) {
  stop(UnimplementedStatus, "not implemented", Message);
}

std::string hex(uint64_t Value) {
  return ("0x" + Twine::utohexstr(Value)).str();
}

} // namespace culoom::sim
