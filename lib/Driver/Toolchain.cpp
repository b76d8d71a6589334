//===- Toolchain.cpp - Where the toolkit and the runtime are --------------===//

#include "culoom/Driver/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using namespace culoom;

std::string culoom::runtimeIncludeDirectory() { return CULOOM_INCLUDE_DIR; }

/// What \p Program prints, on either stream.
static std::optional<std::string> outputOf(StringRef Program,
                                           std::vector<StringRef> Arguments) {
  const ErrorOr<std::string> Found = sys::findProgramByName(Program);
  SmallString<128> Log;
  if (!Found || sys::fs::createTemporaryFile("culoom", "log", Log))
    return std::nullopt;
  const FileRemover Remove(Log);
  Arguments.insert(Arguments.begin(), *Found);
  if (sys::ExecuteAndWait(*Found, Arguments, std::nullopt,
                          {StringRef(), Log.str(), Log.str()}))
    return std::nullopt;
  const auto Text = MemoryBuffer::getFile(Log);
  return Text ? std::optional((*Text)->getBuffer().str()) : std::nullopt;
}

Expected<std::vector<std::string>>
culoom::clangCommand(ArrayRef<std::string> Translated) {
  std::vector<std::string> Command = {
      "clang++", "-fsyntax-only", "-xcuda", "--cuda-host-only", "-std=c++17",
      "-nocudalib", "--no-cuda-version-check", "-Wno-everything",
      "-resource-dir", CULOOM_CLANG_RESOURCE_DIR,
      // Or every <<<>>> looks for a launch function that CUDA no longer has.
      "-Xclang", "-target-sdk-version=12.9",
      // nvcc includes these, and with them fabs(float) is a float.
      "-include", "math.h", "-include", "stdlib.h"};
  std::string Toolkit;
  bool HasArchitecture = false, UsesOpenMP = false;
  for (StringRef Flag : Translated) {
    HasArchitecture |= Flag.starts_with("--cuda-gpu-arch=") ||
                       Flag.starts_with("--offload-arch=");
    UsesOpenMP |= Flag.starts_with("-D_OPENMP");
    if (Flag.consume_front("--cuda-path="))
      Toolkit = Flag;
  }
  if (!HasArchitecture)
    Command.emplace_back("--cuda-gpu-arch=sm_75");

  if (Toolkit.empty()) {
    const std::string Steps =
        outputOf("nvcc", {"--dryrun", "-x", "cu", "-E", "/dev/null"})
            .value_or("");
    Toolkit = StringRef(Steps).split("#$ TOP=").second.split('\n').first;
    if (Toolkit.empty())
      return createStringError(
          "can't find the CUDA Toolkit: put nvcc on PATH, or pass "
          "--cuda-path=DIR after --");
    Command.push_back("--cuda-path=" + Toolkit);
  }
  append_range(Command, Translated);
  Command.insert(Command.end(), {"-isystem", Toolkit + "/include/cccl",
                                 "-idirafter", runtimeIncludeDirectory()});
  // omp.h is the host compiler's.
  if (UsesOpenMP)
    if (const auto Headers = outputOf("g++", {"-print-file-name=include"}))
      Command.insert(Command.end(),
                     {"-idirafter", StringRef(*Headers).trim().str()});
  return Command;
}
