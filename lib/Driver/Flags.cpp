//===- Flags.cpp - Compiler flags, from nvcc's spelling to Clang's --------===//
//
// Clang would silently misread several of nvcc's flags, such as -isystem=DIR,
// -DA=1,B=2 and -G, so none of nvcc's reaches it untranslated.
//
//===----------------------------------------------------------------------===//

#include "culoom/Driver/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace culoom;

namespace {

struct Option {
  enum Kind { Switch, Value, List, HostFlags, File, Architecture };

  StringRef Long, Short;
  Kind Takes;
  /// Clang's flag, to which a value is joined. Without one it is dropped.
  StringRef Clang = "";
};

} // namespace

static constexpr Option Options[] = {
    {"define-macro", "D", Option::List, "-D"},
    {"undefine-macro", "U", Option::List, "-U"},
    {"include-path", "I", Option::List, "-I"},
    {"system-include", "isystem", Option::List, "-isystem"},
    {"pre-include", "include", Option::List, "--include="},
    {"std", "std", Option::Value, "-std="},
    {"ftemplate-depth", "ftemplate-depth", Option::Value, "-ftemplate-depth="},
    {"optimize", "O", Option::Value, "-O"},
    {"gpu-architecture", "arch", Option::Architecture},
    {"generate-code", "gencode", Option::Architecture},
    {"compiler-options", "Xcompiler", Option::HostFlags},
    {"options-file", "optf", Option::File},
    {"device-debug", "G", Option::Switch, "-D__CUDACC_DEBUG__"},
    {"device-c", "dc", Option::Switch, "-fgpu-rdc"},
    {"no-exceptions", "noeh", Option::Switch, "-fno-exceptions"},
    {"extended-lambda", "extended-lambda", Option::Switch,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"expt-extended-lambda", "expt-extended-lambda", Option::Switch,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Option::Switch,
     "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"relocatable-device-code", "rdc", Option::Value},
    {"default-stream", "default-stream", Option::Value},
};

/// nvcc's other options, which say nothing about the source: long, then short.
static constexpr StringRef IgnoredWithValue =
    "output-file o library l library-path L output-directory odir "
    "compiler-bindir ccbin archiver-binary arbin cudart cudadevrt "
    "libdevice-directory ldir target-directory target-dir optimization-info "
    "opt-info Ofast-compile Ofc dopt ftemplate-backtrace-limit x machine "
    "linker-options Xlinker archive-options Xarchive ptxas-options Xptxas "
    "nvlink-options Xnvlink Xcudafe Xfatbin static-global-template-stub "
    "device-entity-has-hidden-visibility threads t split-compile "
    "split-compile-extended keep-dir time run-args dependency-output MF "
    "dependency-target-name MT gpu-code code entries e maxrregcount ftz "
    "prec-div "
    "prec-sqrt fmad Werror diag-error diag-suppress diag-warn "
    "host-linker-script "
    "hls brief-diagnostics brief-diag jump-table-density jtd compress-mode "
    "device-stack-protector frandom-seed sanitize";
static constexpr StringRef IgnoredSwitches =
    "compile c cuda cubin fatbin ptx device-w dw device-link dlink link lib "
    "run "
    "shared generate-dependencies-with-compile MD "
    "generate-nonsystem-dependencies-with-compile MMD "
    "generate-dependency-targets MP objdir-as-tempdir objtemp "
    "allow-unsupported-compiler profile pg debug g generate-line-info lineinfo "
    "dlink-time-opt dlto lto gen-opt-lto m64 forward-unknown-to-host-compiler "
    "forward-unknown-to-host-linker forward-unknown-opts verbose v keep "
    "save-temps no-device-link nodlink use_fast_math "
    "extra-device-vectorization "
    "disable-warnings w keep-device-functions source-in-ptx src-in-ptx "
    "restrict "
    "Wreorder Wdefault-stream-launch Wmissing-launch-bounds "
    "Wext-lambda-captures-this Wno-deprecated-declarations "
    "Wno-deprecated-gpu-targets resource-usage res-usage "
    "extensible-whole-program ewp no-compress display-error-number err-no "
    "no-display-error-number no-err-no no-host-device-initializer-list "
    "nohdinitlist no-host-device-move-forward nohdmoveforward jobserver";

static bool isListed(StringRef Names, StringRef Name) {
  return is_contained(split(Names, ' '), Name);
}

/// Splits at the commas that have no backslash before them.
static std::vector<std::string> itemsOf(StringRef List) {
  std::vector<std::string> Items(1);
  for (; !List.empty(); List = List.drop_front()) {
    if (List.starts_with("\\,"))
      Items.back() += (List = List.drop_front()).front();
    else if (List.front() == ',')
      Items.emplace_back();
    else
      Items.back() += List.front();
  }
  return Items;
}

static std::vector<std::string> wordsOf(StringRef Text) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

/// Of the host compiler's flags, those that change what the source means.
static void translateHostFlags(ArrayRef<std::string> Given,
                               std::vector<std::string> &Result) {
  while (!Given.empty()) {
    const StringRef Flag = Given.consume_front();
    const bool TakesValue =
        isListed("-D -U -I -isystem -include -iquote -idirafter", Flag);
    if (Flag == "-fopenmp")
      Result.emplace_back("-D_OPENMP=201511");
    else if (TakesValue && !Given.empty())
      Result.insert(Result.end(), {Flag.str(), Given.consume_front()});
    else if (Flag.starts_with("-D") || Flag.starts_with("-U") ||
             Flag.starts_with("-I") || Flag.starts_with("-march=") ||
             isListed("-fsigned-char -funsigned-char -fno-exceptions -fno-rtti "
                      "-fshort-enums -fwrapv -pthread -mavx -mavx2 -mfma",
                      Flag))
      Result.push_back(Flag.str());
  }
}

static Error translate(ArrayRef<std::string> Given,
                       std::vector<std::string> &Result, unsigned Depth);

static Error apply(const Option &Known, StringRef Value,
                   std::vector<std::string> &Result, unsigned Depth) {
  if (Known.Takes == Option::Architecture) {
    // The host side only needs one that Clang knows, so sm_90a is sm_90.
    const size_t Digits = Value.find_first_of("0123456789");
    if (Digits != StringRef::npos)
      Result.push_back(
          ("--cuda-gpu-arch=sm_" + Value.substr(Digits).take_while(isDigit))
              .str());
  } else if (Known.Short == "rdc" && Value == "true") {
    Result.emplace_back("-fgpu-rdc");
  } else if (Known.Short == "default-stream" && Value == "per-thread") {
    Result.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  } else if (Known.Takes == Option::Value && !Known.Clang.empty()) {
    Result.push_back((Known.Clang + Value).str());
  }
  for (const std::string &Item : itemsOf(Value)) {
    if (Known.Takes == Option::List)
      Result.push_back((Known.Clang + Item).str());
    if (Known.Takes != Option::File)
      continue;
    constexpr unsigned MaxDepth = 16;
    const auto File = MemoryBuffer::getFile(Item);
    if (!File || Depth > MaxDepth)
      return createStringError(
          "can't read the options file '" + Item +
          "': " + (File ? "it includes itself" : File.getError().message()));
    if (Error Failed =
            translate(wordsOf((*File)->getBuffer()), Result, Depth + 1))
      return Failed;
  }
  if (Known.Takes == Option::HostFlags)
    translateHostFlags(wordsOf(join(itemsOf(Value), " ")), Result);
  return Error::success();
}

static Error translate(ArrayRef<std::string> Given,
                       std::vector<std::string> &Result, unsigned Depth) {
  while (!Given.empty()) {
    const StringRef Flag = Given.consume_front();
    auto [Name, Value] = Flag.ltrim('-').split('=');
    bool HasValue = Flag.contains('=');
    const auto Find = [&] {
      return find_if(Options, [&](const Option &Each) {
        return Each.Long == Name || Each.Short == Name;
      });
    };
    const auto IsKnown = [&] {
      return Find() != std::end(Options) || isListed(IgnoredWithValue, Name) ||
             isListed(IgnoredSwitches, Name);
    };
    if (!IsKnown() && Flag.size() > 2 &&
        StringRef("DUIOlL").contains(Flag[1])) {
      Name = Flag.substr(1, 1);
      Value = Flag.drop_front(2);
      HasValue = true;
    }
    if (!Flag.starts_with("-") || !IsKnown()) {
      if (Flag == "-fopenmp")
        translateHostFlags(Flag.str(), Result);
      else if (!Flag.starts_with("-W"))
        Result.push_back(Flag.str());
      if (Flag == "-Xclang" && !Given.empty())
        Result.push_back(Given.consume_front());
      continue;
    }

    const Option *Known = Find();
    const bool IsSwitch = Known == std::end(Options)
                              ? isListed(IgnoredSwitches, Name)
                              : Known->Takes == Option::Switch;
    // Alone, -Werror and -O are Clang's.
    const bool IsBare = Given.empty() || Given.front().starts_with("-");
    if (!HasValue && (Name == "Werror" || Name == "O") && IsBare)
      continue;
    if (!IsSwitch && !HasValue) {
      if (Given.empty())
        return createStringError("'" + Flag + "' needs a value");
      Value = Given.consume_front();
    }
    if (Known == std::end(Options))
      continue;
    if (IsSwitch)
      Result.push_back(Known->Clang.str());
    else if (Error Failed = apply(*Known, Value, Result, Depth))
      return Failed;
  }
  return Error::success();
}

Expected<std::vector<std::string>>
culoom::translateFlags(ArrayRef<std::string> Given) {
  std::vector<std::string> Result;
  if (Error Failed = translate(Given, Result, 0))
    return Failed;
  return Result;
}
