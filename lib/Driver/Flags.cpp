//===- Flags.cpp - Compiler flags, from nvcc's spelling to Clang's --------===//
//
// Clang would silently misread several of nvcc's flags, such as -isystem=DIR,
// -DA=1,B=2 and -G, so none of nvcc's reaches it untranslated.
//
//===----------------------------------------------------------------------===//

#include "culoom/Driver/Flags.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Driver/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

namespace {

struct Option {
  enum Kind { Switch, Value, List, HostFlags };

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
    {"gpu-architecture", "arch", Option::Value},
    {"generate-code", "gencode", Option::Value},
    {"compiler-options", "Xcompiler", Option::HostFlags},
    {"options-file", "optf", Option::Value},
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
    {"compiler-bindir", "ccbin", Option::Value},
};

/// nvcc's other options, which say nothing about the source: long, then short.
static constexpr StringRef IgnoredWithValue =
    "output-file o library l library-path L output-directory odir "
    "archiver-binary arbin cudart cudadevrt "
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
    "device-stack-protector frandom-seed sanitize fdevice-time-trace "
    "input-drive-prefix idp dependency-drive-prefix ddp drive-prefix dp";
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
    "nohdinitlist no-host-device-move-forward nohdmoveforward jobserver "
    "preprocess E generate-dependencies M generate-nonsystem-dependencies MM "
    "optix-ir ltoir dryrun dont-use-profile noprof fdevice-syntax-only "
    "clean-targets clean no-align-double compile-as-tools-patch astoolspatch "
    "augment-host-linker-script aug-hls relocatable-link r relocatable-ptx "
    "reloc-ptx use-local-env";

static bool isListed(StringRef Names, StringRef Name) {
  return is_contained(split(Names, ' '), Name);
}

std::vector<std::string> driver::itemsOf(StringRef List) {
  std::vector<std::string> Items(1);
  for (bool IsQuoted = false; !List.empty(); List = List.drop_front()) {
    IsQuoted ^= List.front() == '"';
    if (List.starts_with("\\,"))
      Items.back() += (List = List.drop_front()).front();
    else if (List.front() == ',' && !IsQuoted)
      Items.emplace_back();
    else
      Items.back() += List.front();
  }
  llvm::erase(Items, "");
  return Items;
}

std::vector<std::string> driver::wordsOf(StringRef Text) {
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

static const Option *lookUp(StringRef Name) {
  const Option *Found = find_if(Options, [&](const Option &Each) {
    return Each.Long == Name || Each.Short == Name;
  });
  return Found == std::end(Options) ? nullptr : Found;
}

static bool isKnown(StringRef Name) {
  return lookUp(Name) || isListed(IgnoredWithValue, Name) ||
         isListed(IgnoredSwitches, Name);
}

/// Takes one argument off \p Rest.
static Expected<Argument> readArgument(ArrayRef<std::string> &Rest) {
  const std::string &Word = Rest.consume_front();
  const StringRef Flag = Word;
  if (Flag.starts_with("@"))
    return Argument{Argument::Option, "optf", Word.substr(1), {Word}};
  if (!Flag.starts_with("-"))
    return Argument{Argument::Positional, "", Word, {Word}};
  auto [Name, Value] = Flag.ltrim('-').split('=');
  bool HasValue = Flag.contains('=');
  if (!isKnown(Name) && Flag.size() > 2 &&
      StringRef("DUIOlL").contains(Flag[1])) {
    Name = Flag.substr(1, 1);
    Value = Flag.drop_front(2);
    HasValue = true;
  }
  if (Flag == "-Xclang" && !Rest.empty())
    return Argument{Argument::Unknown, "", Word, {Word, Rest.consume_front()}};
  // Alone, -Werror and -O are the host compiler's.
  const bool IsBare = !HasValue && (Name == "Werror" || Name == "O") &&
                      (Rest.empty() || Rest.front().starts_with("-") ||
                       sys::path::has_extension(Rest.front()));
  if (!isKnown(Name) || IsBare)
    return Argument{Argument::Unknown, "", Word, {Word}};

  const Option *Known = lookUp(Name);
  Argument Result{Argument::Option,
                  (Known ? Known->Short : Name).str(),
                  Value.str(),
                  {Word}};
  if (HasValue || (Known ? Known->Takes == Option::Switch
                         : isListed(IgnoredSwitches, Name)))
    return Result;
  if (Rest.empty())
    return createStringError("'" + Flag + "' needs a value");
  Result.Value = Result.Words.emplace_back(Rest.consume_front());
  return Result;
}

static Error read(ArrayRef<std::string> Words, StringRef Directory,
                  unsigned Depth, std::vector<Argument> &Result) {
  constexpr unsigned MaxDepth = 16;
  while (!Words.empty()) {
    Expected<Argument> Next = readArgument(Words);
    if (!Next)
      return Next.takeError();
    if (Next->Name != "optf") {
      Result.push_back(std::move(*Next));
      continue;
    }
    for (const std::string &File : itemsOf(Next->Value)) {
      if (Depth > MaxDepth)
        return createStringError("the options file " + File +
                                 " includes itself");
      Expected<std::string> Text = readFile(absolutePath(File, Directory));
      if (!Text)
        return createStringError("can't read the options file " +
                                 toString(Text.takeError()));
      if (Error Failed = read(wordsOf(*Text), Directory, Depth + 1, Result))
        return Failed;
    }
  }
  return Error::success();
}

Expected<std::vector<Argument>>
driver::readArguments(ArrayRef<std::string> Words, StringRef Directory) {
  std::vector<Argument> Result;
  if (Error Failed = read(Words, Directory, 0, Result))
    return Failed;
  return Result;
}

const Argument *driver::findOption(ArrayRef<Argument> Arguments,
                                   ArrayRef<StringRef> Names) {
  for (const Argument &Each : reverse(Arguments))
    if (is_contained(Names, Each.Name))
      return &Each;
  return nullptr;
}

/// Of the host compiler's flags, those that change what the source means.
static void translateHostFlags(ArrayRef<std::string> Given,
                               std::vector<std::string> &Result) {
  while (!Given.empty()) {
    StringRef Flag = Given.consume_front();
    const auto WithValue = [&](StringRef Name, StringRef Clang) {
      if (!Flag.consume_front(Name))
        return false;
      if (Flag.empty() && !Given.empty())
        Flag = Given.consume_front();
      Result.push_back((Clang + Flag).str());
      return true;
    };
    if (WithValue("-include", "--include=") ||
        any_of(split("-D -U -I -isystem -iquote -idirafter", ' '),
               [&](StringRef Name) { return WithValue(Name, Name); }))
      continue;
    if (Flag == "-fopenmp")
      Result.emplace_back("-D_OPENMP=201511");
    else if (Flag.starts_with("-march=") || Flag.starts_with("--sysroot=") ||
             isListed("-fsigned-char -funsigned-char -fno-exceptions -fno-rtti "
                      "-fshort-enums -fwrapv -pthread -mavx -mavx2 -mfma "
                      "-mavx512f -mf16c -msse4.1 -msse4.2",
                      Flag))
      Result.push_back(Flag.str());
  }
}

static void translate(const Option &Known, StringRef Value,
                      std::vector<std::string> &Result) {
  if (Known.Takes == Option::List) {
    // The quotes in a path are for nvcc's shell.
    for (const StringRef Item : itemsOf(Value))
      Result.push_back(
          (Known.Clang + (Known.Short == "D" ? Item : Item.trim('"'))).str());
  } else if (Known.Takes == Option::HostFlags) {
    translateHostFlags(wordsOf(join(itemsOf(Value), " ")), Result);
  } else if (Known.Short == "rdc" && Value == "true") {
    Result.emplace_back("-fgpu-rdc");
  } else if (Known.Short == "default-stream" && Value == "per-thread") {
    Result.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  } else if (!Known.Clang.empty()) {
    Result.push_back((Known.Clang + Value).str());
  }
}

std::vector<std::string> driver::translateFlags(ArrayRef<Argument> Arguments,
                                                OtherFlags Others) {
  std::vector<std::string> Result;
  while (!Arguments.empty()) {
    const Argument &Next = Arguments.consume_front();
    if (const Option *Known = lookUp(Next.Name))
      translate(*Known, Next.Value, Result);
    if (Next.Is != Argument::Unknown)
      continue;
    std::vector<std::string> Words = Next.Words;
    if (!Arguments.empty() && Arguments[0].Is == Argument::Positional &&
        !is_contained({FileKind::Cuda, FileKind::Host},
                      kindOfFile(Arguments[0].Value)))
      Words.push_back(Arguments[0].Value);
    const size_t Before = Result.size();
    translateHostFlags(Words, Result);
    if (Result.size() == Before && Others == OtherFlags::Clang &&
        !Next.Value.starts_with("-W"))
      append_range(Result, Words);
  }
  return Result;
}
