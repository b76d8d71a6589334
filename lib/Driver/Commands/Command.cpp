//===- Command.cpp - How one file is compiled -----------------------------===//

#include "culoom/Driver/Command.h"
#include "Commands/Toolchain.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Driver/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include <set>

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

/// If they can't be read, nvcc says why.
static std::vector<Argument> fromEnvironment(StringRef Name) {
  return expectedToOptional(
             readArguments(wordsOf(sys::Process::GetEnv(Name).value_or(""))))
      .value_or(std::vector<Argument>());
}
static constexpr StringRef Prepended = "NVCC_PREPEND_FLAGS",
                           Appended = "NVCC_APPEND_FLAGS";

void Command::add(ArrayRef<Argument> Arguments, OtherFlags Others) {
  append_range(Flags, translateFlags(Arguments, Others));
  for (const std::vector<Argument> &Each :
       {fromEnvironment(Prepended), Arguments.vec(), fromEnvironment(Appended)})
    if (const Argument *Language = findOption(Each, {"x"}))
      IsCuda = Language->Value == "cu" || Language->Value == "cuda";
  if (const Argument *Host = findOption(Arguments, {"ccbin"}))
    HostCompiler = Host->Value.find('/') == std::string::npos
                       ? Host->Value
                       : absolutePath(Host->Value, Directory);
}

std::vector<std::string> Command::flagsFor(Flag::Reader Program) const {
  const auto Inherited = [](StringRef Name) {
    return translateFlags(fromEnvironment(Name), OtherFlags::HostCompiler);
  };
  std::vector<Flag> All = Inherited(Prepended);
  append_range(All, Flags);
  append_range(All, Inherited(Appended));
  return culoom::driver::flagsFor(Program, All);
}

std::string Command::path() const { return realPath(File, Directory); }

bool culoom::driver::isNvcc(StringRef Word) {
  return sys::path::filename(Word).starts_with("nvcc") &&
         !Word.starts_with("-") && kindOfFile(Word) == FileKind::Other;
}

/// The build directory is laid out as an installation is.
std::string culoom::driver::runtimeIncludeDirectory() {
  return realPath(
      "../include",
      sys::path::parent_path(sys::fs::getMainExecutable("culoom", nullptr)));
}

bool culoom::driver::isNvidias(const Twine &Directory) {
  return sys::fs::exists(Directory + "/crt/host_config.h") ||
         sys::fs::exists(Directory + "/cuda/std/version") ||
         sys::fs::exists(Directory + "/cub/version.cuh") ||
         sys::fs::exists(Directory + "/thrust/version.h");
}

std::vector<unsigned> culoom::driver::architecturesOf(const Command &Compile) {
  std::set<unsigned> Found;
  unsigned Number = 0;
  for (StringRef Flag : Compile.flagsFor(Flag::Clang))
    if ((Flag.consume_front("--cuda-gpu-arch=sm_") ||
         Flag.consume_front("--offload-arch=sm_")) &&
        !Flag.consumeInteger(10, Number))
      Found.insert(Number * 10);
  if (Definitions Macros = toolchainOf(Compile).Macros; Found.empty())
    for (const StringRef Each : split(Macros["__CUDA_ARCH_LIST__"], ','))
      if (to_integer(Each, Number))
        Found.insert(Number);
  return {Found.begin(), Found.end()};
}

/// The host compiler's default, which -std overrides.
static std::string standardOf(const Toolchain &Tools) {
  const auto Date = Tools.Macros.find("__cplusplus");
  // A compiler that predates a standard gives an earlier date for it.
  for (const auto &[Latest, Name] :
       {std::pair("201402L", "14"), {"201703L", "17"}, {"202002L", "20"}})
    if (Date != Tools.Macros.end() && Date->second <= Latest)
      return Name;
  return Date == Tools.Macros.end() ? "17" : "23";
}

Expected<std::vector<std::string>>
culoom::driver::clangCommand(const Command &Compile) {
  const Toolchain Tools = toolchainOf(Compile);
  if (Tools.Toolkit.empty())
    return createStringError(
        "can't find the CUDA Toolkit: put nvcc on PATH, or "
        "pass --cuda-path=DIR after --");
  std::vector<std::string> Words = {
      "clang++", "-fsyntax-only", "-xcuda", "--cuda-host-only",
      "-std=c++" + standardOf(Tools), "--cuda-path=" + Tools.Toolkit,
      "-nocudalib", "--no-cuda-version-check", "-Wno-everything",
      "-resource-dir", CULOOM_CLANG_RESOURCE_DIR,
      // Only the user's files see the architecture, and Clang doesn't know all
      // of nvcc's. This one allows clusters.
      "--cuda-gpu-arch=sm_90",
      // Or every <<<>>> looks for a launch function that CUDA no longer has.
      "-Xclang", "-target-sdk-version=12.9",
      // nvcc includes these, and with them fabs(float) is a float.
      "-include", "math.h", "-include", "stdlib.h"};
  // System headers see these too: OpenMP's, and those of a wrapper like mpicxx.
  for (const auto &[Name, Value] : Tools.Macros)
    if (Name == "_OPENMP" || isUpper(Name[0]))
      Words.push_back("-D" + Name + "=" + Value);

  std::set<std::string> Named;
  for (const StringRef Flag : Compile.flagsFor(culoom::driver::Flag::Clang)) {
    const bool IsPath = Flag.starts_with("-I");
    const std::string Path =
        IsPath ? realPath(Flag.drop_front(2), Compile.Directory) : "";
    Named.insert(Path);
    if (IsPath && isNvidias(Path))
      Words.push_back(("-isystem" + Flag.drop_front(2)).str());
    else if (!Flag.starts_with("--cuda-gpu-arch=") &&
             !Flag.starts_with("--offload-arch="))
      Words.push_back(Flag.str());
  }
  append_values(Words, "-isystem", Tools.Toolkit + "/include/cccl",
                "-idirafter", runtimeIncludeDirectory());

  // The C++ library and omp.h are the host compiler's. A directory of the
  // user's would become a system one if it were named again.
  const std::string Inherited = sys::Process::GetEnv("CPATH").value_or("");
  for (const StringRef Each : split(Inherited, ':'))
    Named.insert(realPath(Each.empty() ? "." : Each));
  for (const std::string &Directory : Tools.SearchPath) {
    if (!Named.contains(realPath(Directory)))
      append_values(Words, "-idirafter", Directory);
    if (const StringRef Home = sys::path::parent_path(Directory);
        sys::fs::exists(Home + "/libstdc++.so") &&
        sys::fs::exists(Home + "/crtbegin.o"))
      Words.push_back(("--gcc-install-dir=" + Home).str());
  }
  return Words;
}
