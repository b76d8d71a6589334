//===- Command.cpp - How one file is compiled -----------------------------===//
//
// Where the toolkit is, and which macros it defines, is read from the steps
// that `nvcc --dryrun` prints.
//
//===----------------------------------------------------------------------===//

#include "culoom/Driver/Command.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Driver/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <map>
#include <mutex>

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

void Command::add(ArrayRef<Argument> Arguments, OtherFlags Others) {
  append_range(Flags, translateFlags(Arguments, Others));
  if (const Argument *Language = findOption(Arguments, {"x"}))
    IsCuda = Language->Value == "cu" || Language->Value == "cuda";
  if (const Argument *Host = findOption(Arguments, {"ccbin"}))
    HostCompiler =
        sys::fs::is_directory(Host->Value) ? Host->Value + "/g++" : Host->Value;
  for (const Argument &Each : Arguments)
    if (Each.Name == "arch" || Each.Name == "gencode" || Each.Name == "rdc" ||
        Each.Name == "dc")
      append_range(Targets, Each.Words);
}

std::string Command::path() const { return realPath(File, Directory); }

bool driver::isNvcc(StringRef Word) {
  return sys::path::filename(Word).starts_with("nvcc") &&
         kindOfFile(Word) == FileKind::Other;
}

bool driver::isNvccsOwnMacro(StringRef Name) {
  return Name.starts_with("__NVCC_") || Name.starts_with("__CUDACC_VER_") ||
         Name.starts_with("__CUDA_API_VER_") ||
         Name.starts_with("__CUDA_ARCH_LIST__") || Name == "__CUDACC_RDC__" ||
         Name.starts_with("__CUDACC_DEVICE_ATOMIC_BUILTINS__");
}

/// The build directory is laid out as an installation is.
std::string driver::runtimeIncludeDirectory() {
  return realPath(
      "../include",
      sys::path::parent_path(sys::fs::getMainExecutable("culoom", nullptr)));
}

bool driver::isNvidias(const Twine &Directory) {
  return sys::fs::exists(Directory + "/crt/host_config.h") ||
         sys::fs::exists(Directory + "/cuda/std/version") ||
         sys::fs::exists(Directory + "/cub/version.cuh") ||
         sys::fs::exists(Directory + "/thrust/version.h");
}

/// A compiler's answer, or nothing. Most files of a tree ask the same.
static std::string ask(const std::vector<std::string> &Words) {
  static std::mutex Lock;
  static std::map<std::vector<std::string>, std::string> Answers;
  const std::scoped_lock Guard(Lock);
  std::string &Answer = Answers[Words];
  if (Answer.empty())
    Answer = expectedToOptional(outputOf(Words)).value_or("");
  return Answer;
}

/// A database may come from another machine, or name GPUs that the toolkit here
/// has dropped.
static std::string stepsOf(const Command &Compile) {
  std::vector<std::string> Own = {
      Compile.Compiler, "--dryrun", "-x", "cu", "-c", "/dev/null"};
  if (!Compile.HostCompiler.empty())
    append_values(Own, "-ccbin", Compile.HostCompiler);
  append_range(Own, Compile.Targets);
  const std::string Steps = ask(Own);
  return Steps.empty()
             ? ask({"nvcc", "--dryrun", "-x", "cu", "-c", "/dev/null"})
             : Steps;
}

Expected<std::vector<std::string>>
driver::clangCommand(const Command &Compile) {
  std::vector<std::string> Words = {
      "clang++", "-fsyntax-only", "-xcuda", "--cuda-host-only", "-std=c++17",
      "-nocudalib", "--no-cuda-version-check", "-Wno-everything",
      "-resource-dir", CULOOM_CLANG_RESOURCE_DIR,
      // The host side is the same for all, and Clang doesn't know all of
      // nvcc's.
      "--cuda-gpu-arch=sm_75",
      // Or every <<<>>> looks for a launch function that CUDA no longer has.
      "-Xclang", "-target-sdk-version=12.9",
      // nvcc includes these, and with them fabs(float) is a float.
      "-include", "math.h", "-include", "stdlib.h"};
  std::string Toolkit;
  bool UsesOpenMP = false;
  for (StringRef Flag : Compile.Flags) {
    UsesOpenMP |= Flag.starts_with("-D_OPENMP");
    if (Flag.consume_front("--cuda-path="))
      Toolkit = Flag;
  }

  Command Asked = Compile;
  if (!Toolkit.empty())
    Asked.Compiler = Toolkit + "/bin/nvcc";
  const std::string Steps = stepsOf(Asked);
  if (Toolkit.empty())
    Toolkit = StringRef(Steps).split("#$ TOP=").second.split('\n').first;
  if (Toolkit.empty())
    return createStringError(
        "can't find the CUDA Toolkit: put nvcc on PATH, or "
        "pass --cuda-path=DIR after --");
  Words.push_back("--cuda-path=" + Toolkit);
  for (const StringRef Word : split(Steps, ' '))
    if (Word.starts_with("-D") && isNvccsOwnMacro(Word.drop_front(2)) &&
        !is_contained(Words, Word))
      Words.push_back(Word.str());

  for (StringRef Flag : Compile.Flags)
    if (Flag.starts_with("-I") &&
        isNvidias(absolutePath(Flag.drop_front(2), Compile.Directory)))
      Words.push_back(("-isystem" + Flag.drop_front(2)).str());
    else if (!Flag.starts_with("--cuda-gpu-arch=") &&
             !Flag.starts_with("--offload-arch="))
      Words.push_back(Flag.str());
  append_values(Words, "-isystem", Toolkit + "/include/cccl", "-idirafter",
                runtimeIncludeDirectory());

  // The C++ library and omp.h are the host compiler's.
  if (UsesOpenMP || !Compile.HostCompiler.empty()) {
    const std::string Library =
        ask({Compile.HostCompiler.empty() ? "g++" : Compile.HostCompiler,
             "-print-libgcc-file-name"});
    const StringRef Home = sys::path::parent_path(StringRef(Library).trim());
    if (UsesOpenMP && !Home.empty())
      append_values(Words, "-idirafter", (Home + "/include").str());
    if (sys::fs::exists(Home + "/libstdc++.so") &&
        sys::fs::exists(Home + "/crtbegin.o"))
      Words.push_back(("--gcc-install-dir=" + Home).str());
  }
  return Words;
}
