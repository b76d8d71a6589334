// The culoom-sim command: replaces itself with the program, whose libcudart is
// then the simulator.

#include "Support/Protocol.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <unistd.h>

using namespace culoom::sim;
using namespace llvm;

static int fail(int Status, const Twine &Message) {
  errs() << "culoom-sim: error: " << Message << '\n';
  return Status;
}

static void pass(const char *Variable, bool Given, const Twine &Value) {
  if (Given)
    setenv(Variable, Value.str().c_str(), /*replace=*/1);
  else
    unsetenv(Variable);
}

static void prepend(const char *Variable, const Twine &Entry) {
  const char *Old = std::getenv(Variable);
  pass(Variable, true, Old && *Old ? Entry.str() + ":" + Old : Entry.str());
}

/// Such a program would run without the simulator, and silently see no device.
static bool linksAnotherRuntime(StringRef Program, StringRef Soname) {
  auto File = MemoryBuffer::getFile(Program);
  if (!File)
    return false;
  StringRef Bytes = (*File)->getBuffer();
  return Bytes.starts_with("\177ELF") && Bytes.contains(".nvFatBinSegment") &&
         !Bytes.contains(Soname);
}

int main(int Argc, char **Argv) {
  cl::OptionCategory Category("Simulator options");
  cl::opt<std::string> Stats("stats-file", cl::value_desc("FILE"),
                             cl::desc("Write the counters to FILE as JSON"),
                             cl::cat(Category));
  cl::opt<uint64_t> Seed("seed", cl::value_desc("N"),
                         cl::desc("Vary the schedule and the poison"),
                         cl::cat(Category));
  cl::opt<bool> NoDevice("no-device", cl::desc("Act as if there is no driver"),
                         cl::cat(Category));
  cl::opt<uint64_t> FailAlloc("fail-alloc", cl::value_desc("N"),
                              cl::desc("Fail the Nth device allocation"),
                              cl::cat(Category));
  cl::opt<bool> Migrations(
      "migrations", cl::desc("Count the pages of managed memory that move"),
      cl::cat(Category));
  cl::opt<unsigned> Multiprocessors(
      "multiprocessors", cl::value_desc("N"),
      cl::desc("Give the device N multiprocessors"),
      cl::init(UsualMultiprocessors), cl::cat(Category));
  cl::opt<bool> DryRun(
      "dry-run", cl::desc("List the launches in the counters, and run none"),
      cl::cat(Category));
  cl::opt<std::string> Program(cl::Positional, cl::Required,
                               cl::desc("PROGRAM"), cl::cat(Category));
  cl::list<std::string> Arguments(cl::ConsumeAfter, cl::desc("[ARG...]"),
                                  cl::cat(Category));
  cl::HideUnrelatedOptions(Category);
  // LLVM registers a --stats of its own, which has to make way.
  if (cl::Option *Taken = cl::getRegisteredOptions().lookup("stats"))
    Taken->removeArgument();
  Stats.setArgStr("stats");
  if (!cl::ParseCommandLineOptions(
          Argc, Argv, "Runs a CUDA program on a simulated H100\n", &errs()))
    return UsageStatus;
  if (FailAlloc.getNumOccurrences() && FailAlloc == 0)
    return fail(UsageStatus, "--fail-alloc counts from 1");
  if (Multiprocessors == 0)
    return fail(UsageStatus, "a device needs a multiprocessor");

  SmallString<256> Library(sys::path::parent_path(
      sys::fs::getMainExecutable(Argv[0], reinterpret_cast<void *>(&fail))));
  sys::path::append(Library, CULOOM_SIM_LIBRARY);
  if (!sys::fs::exists(Library))
    return fail(UsageStatus, "cannot find " + Library);

  ErrorOr<std::string> Path = sys::findProgramByName(Program);
  if (!Path)
    Path = Program.getValue();
  if (linksAnotherRuntime(*Path, sys::path::filename(Library)))
    return fail(UnimplementedStatus, *Path + " does not use " +
                                         sys::path::filename(Library) +
                                         "; build it with -cudart shared");

  SmallString<256> StatsPath(Stats);
  if (!Stats.empty()) {
    std::error_code Error = sys::fs::make_absolute(StatsPath);
    if (Error || (raw_fd_ostream(StatsPath, Error), Error))
      return fail(UsageStatus,
                  "cannot write " + Stats + ": " + Error.message());
  }
  pass(StatsVariable, !Stats.empty(), StatsPath);
  pass(SeedVariable, Seed.getNumOccurrences(), Twine(Seed.getValue()));
  pass(NoDeviceVariable, NoDevice, "1");
  pass(FailAllocVariable, FailAlloc != 0, Twine(FailAlloc.getValue()));
  pass(MigrationsVariable, Migrations, "1");
  pass(DryRunVariable, DryRun, "1");
  pass(MultiprocessorsVariable, true, Twine(Multiprocessors.getValue()));

  // Only LD_PRELOAD beats an RPATH, but it cannot hold a space.
  prepend("LD_LIBRARY_PATH", sys::path::parent_path(Library));
  if (!Library.str().contains(' '))
    prepend("LD_PRELOAD", Library);
  if (Migrations)
    prepend("LD_PRELOAD", "libtransfers.so");

  std::vector<char *> Command = {Program.data()};
  for (std::string &Argument : Arguments)
    Command.push_back(Argument.data());
  Command.push_back(nullptr);
  execv(Path->c_str(), Command.data());
  return fail(UsageStatus, "cannot run " + *Path + ": " + std::strerror(errno));
}
