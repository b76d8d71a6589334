//===- Flags.cpp - Compiler flags, from nvcc's spelling to Clang's --------===//
//
// Clang would silently misread several of nvcc's flags, such as -isystem=DIR,
// -DA=1,B=2 and -G, so none of nvcc's reaches it untranslated.
//
// Order matters, to -D, -U and -I. nvcc puts its -std first, then what it
// forwards to the host compiler, then its own flags; and the host compiler puts
// those of -Wp last.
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
  /// Whether nvcc must see it to name its host compiler and its own macros.
  bool SteersNvcc = false;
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
    {"gpu-architecture", "arch", Option::Value, "", true},
    {"generate-code", "gencode", Option::Value, "", true},
    {"compiler-options", "Xcompiler", Option::HostFlags},
    {"options-file", "optf", Option::Value},
    {"device-debug", "G", Option::Switch, "-D__CUDACC_DEBUG__"},
    {"device-c", "dc", Option::Switch, "-fgpu-rdc", true},
    {"dlink-time-opt", "dlto", Option::Switch, "", true},
    {"lto", "lto", Option::Switch, "", true},
    {"extensible-whole-program", "ewp", Option::Switch, "", true},
    {"allow-unsupported-compiler", "allow-unsupported-compiler", Option::Switch,
     "", true},
    {"gpu-code", "code", Option::Value, "", true},
    {"no-exceptions", "noeh", Option::Switch, "-fno-exceptions", true},
    {"extended-lambda", "extended-lambda", Option::Switch,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"expt-extended-lambda", "expt-extended-lambda", Option::Switch,
     "-D__CUDACC_EXTENDED_LAMBDA__"},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Option::Switch,
     "-D__CUDACC_RELAXED_CONSTEXPR__"},
    {"relocatable-device-code", "rdc", Option::Value, "", true},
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
    "dependency-target-name MT entries e maxrregcount ftz "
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
    "profile pg debug g generate-line-info lineinfo "
    "gen-opt-lto m64 forward-unknown-to-host-compiler "
    "forward-unknown-to-host-linker forward-unknown-opts verbose v keep "
    "save-temps no-device-link nodlink use_fast_math "
    "extra-device-vectorization "
    "disable-warnings w keep-device-functions source-in-ptx src-in-ptx "
    "restrict "
    "Wreorder Wdefault-stream-launch Wmissing-launch-bounds "
    "Wext-lambda-captures-this Wno-deprecated-declarations "
    "Wno-deprecated-gpu-targets resource-usage res-usage "
    "no-compress display-error-number err-no "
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

std::vector<std::string> culoom::driver::itemsOf(StringRef List) {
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

std::vector<std::string> culoom::driver::wordsOf(StringRef Text) {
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
  if (isListed("-Xclang -Xcuda-ptxas -Xcuda-fatbinary -Xarch_host "
               "-Xarch_device -Xoffload-linker -mllvm",
               Flag) &&
      !Rest.empty())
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
culoom::driver::readArguments(ArrayRef<std::string> Words,
                              StringRef Directory) {
  std::vector<Argument> Result;
  if (Error Failed = read(Words, Directory, 0, Result))
    return Failed;
  return Result;
}

const Argument *culoom::driver::findOption(ArrayRef<Argument> Arguments,
                                           ArrayRef<StringRef> Names) {
  for (const Argument &Each : reverse(Arguments))
    if (is_contained(Names, Each.Name))
      return &Each;
  return nullptr;
}

/// What Clang and GCC both take, and what changes a type or a system header.
static constexpr StringRef SharedSwitches =
    "-fsigned-char -funsigned-char -fno-signed-char -fno-unsigned-char "
    "-fexceptions -fno-exceptions -frtti -fno-rtti -fshort-enums "
    "-fno-short-enums -fshort-wchar -fchar8_t -fno-char8_t -fpack-struct "
    "-fwrapv -ffast-math -fno-fast-math -pthread -mavx -mavx2 -mfma -mavx512f "
    "-mf16c -msse4.1 -msse4.2";

static bool startsWithAny(StringRef Word, StringRef Prefixes) {
  return any_of(split(Prefixes, ' '),
                [&](StringRef Each) { return Word.starts_with(Each); });
}

namespace {

struct Translator {
  std::vector<Flag> Result = {};
  /// A flag and its value may come in two -Xcompiler options.
  std::vector<std::string> HostWords = {}, PreprocessorWords = {};

  void add(Flag::Origin From, Flag::Reader For, const Twine &Text) {
    Result.push_back({From, For, Text.str()});
  }
  void addForBoth(Flag::Origin From, const Twine &Text) {
    add(From, Flag::Clang, Text);
    add(From, Flag::HostCompiler, Text);
  }

  bool takeHostFlag(ArrayRef<std::string> &Rest, Flag::Origin From);
  void translateHostFlags(ArrayRef<std::string> Words, Flag::Origin From);
  void translate(const Option &Known, const Argument &Given);
};

} // namespace

/// Takes one flag in GCC's spelling off \p Rest. Returns whether it is known.
bool Translator::takeHostFlag(ArrayRef<std::string> &Rest, Flag::Origin From) {
  static constexpr std::pair<StringRef, StringRef> WithValue[] = {
      {"-D", "-D"},
      {"-U", "-U"},
      {"-I", "-I"},
      {"-isystem", "-isystem"},
      {"-iquote", "-iquote"},
      {"-idirafter", "-idirafter"},
      {"-include", "--include="},
      {"-imacros", "--imacros="},
      {"--define-macro=", "-D"},
      {"--undefine-macro=", "-U"},
      {"--include=", "--include="},
      {"--imacros=", "--imacros="}};
  StringRef Word = Rest.consume_front();
  for (const auto &[Name, Clang] : WithValue)
    if (Word.consume_front(Name)) {
      if (Word.empty() && !Rest.empty())
        Word = Rest.consume_front();
      add(From, Flag::Clang, Clang + Word);
      return true;
    }
  if (Word.consume_front("-Wp,"))
    append_range(PreprocessorWords,
                 to_vector_of<std::string>(split(Word, ',')));
  else if (Word == "-Xpreprocessor" && !Rest.empty())
    PreprocessorWords.push_back(Rest.consume_front());
  else if (Word == "--sysroot" && !Rest.empty())
    addForBoth(From, "--sysroot=" + Rest.consume_front());
  else if (isListed(SharedSwitches, Word) ||
           startsWithAny(Word, "-march= --sysroot= -std= --std= -O "
                               "-fpack-struct="))
    addForBoth(From, Word);
  else if (Word == "-fopenmp")
    add(From, Flag::HostCompiler, Word);
  else
    return false;
  return true;
}

void Translator::translateHostFlags(ArrayRef<std::string> Words,
                                    Flag::Origin From) {
  while (!Words.empty())
    // Any of these may define a macro, and none writes a file or runs code.
    if (const StringRef Word = Words.front();
        !takeHostFlag(Words, From) &&
        startsWithAny(Word, "-f -m -stdlib= --target= @") &&
        !startsWithAny(Word, "-fplugin -fdump -fdeps -fmodule -ftime -mllvm"))
      add(From, Flag::HostCompiler, Word);
}

/// nvcc and its shell take the backslashes out of `NAME=\"text\"`, and three
/// from before a backslash, a dollar sign or a backquote.
static std::string unescaped(StringRef Definition) {
  if (Definition.split("\\\"").first.contains('"'))
    return Definition.str();
  std::string Result;
  for (; !Definition.empty(); Definition = Definition.drop_front()) {
    if (Definition.size() > 3 && Definition.starts_with(R"(\\\)") &&
        StringRef("\\$`").contains(Definition[3]))
      Definition = Definition.drop_front(3);
    else if (Definition.starts_with("\\\""))
      Definition = Definition.drop_front();
    Result += Definition.front();
  }
  return Result;
}

void Translator::translate(const Option &Known, const Argument &Given) {
  const StringRef Value = Given.Value;
  if (Known.SteersNvcc)
    for (const std::string &Word : Given.Words)
      add(Flag::Own, Flag::Nvcc, Word);
  if (Known.Takes == Option::List) {
    // The quotes in a path are for nvcc's shell.
    for (const StringRef Item : itemsOf(Value))
      add(Flag::Own, Flag::Clang,
          Known.Clang +
              (Known.Short == "D" ? unescaped(Item) : Item.trim('"').str()));
  } else if (Known.Takes == Option::HostFlags) {
    append_range(HostWords, wordsOf(join(itemsOf(Value), " ")));
  } else if (Known.Short == "std" || Known.Short == "O") {
    addForBoth(Known.Short == "O" ? Flag::Own : Flag::Dialect,
               Known.Clang + Value);
  } else if (Known.Short == "rdc" && Value == "true") {
    add(Flag::Own, Flag::Clang, "-fgpu-rdc");
  } else if (Known.Short == "default-stream" && Value == "per-thread") {
    add(Flag::Own, Flag::Clang, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
  } else if (!Known.Clang.empty()) {
    add(Flag::Own, Flag::Clang, Known.Clang + Value);
  }
}

std::vector<Flag> culoom::driver::translateFlags(ArrayRef<Argument> Arguments,
                                                 OtherFlags Others) {
  Translator Out;
  while (!Arguments.empty()) {
    const Argument &Next = Arguments.consume_front();
    if (const Option *Known = lookUp(Next.Name))
      Out.translate(*Known, Next);
    if (Next.Is != Argument::Unknown)
      continue;
    std::vector<std::string> Words = Next.Words;
    if (!Arguments.empty() && Arguments[0].Is == Argument::Positional &&
        !is_contained({FileKind::Cuda, FileKind::Host},
                      kindOfFile(Arguments[0].Value)))
      Words.push_back(Arguments[0].Value);
    if (ArrayRef<std::string> Rest = Words; Others == OtherFlags::HostCompiler)
      append_range(Out.HostWords, Words);
    else if (!Out.takeHostFlag(Rest, Flag::Own) &&
             !Next.Value.starts_with("-W"))
      for (const std::string &Word : Words)
        Out.add(Flag::Own, Flag::Clang, Word);
  }
  Out.translateHostFlags(Out.HostWords, Flag::Host);
  Out.translateHostFlags(std::exchange(Out.PreprocessorWords, {}),
                         Flag::Preprocessor);
  return Out.Result;
}

std::vector<std::string> culoom::driver::flagsFor(Flag::Reader Program,
                                                  ArrayRef<Flag> Flags) {
  std::vector<std::string> Words;
  for (const Flag::Origin From :
       {Flag::Dialect, Flag::Host, Flag::Own, Flag::Preprocessor})
    for (const Flag &Each : Flags)
      if (Each.From == From && Each.For == Program)
        Words.push_back(Each.Text);
  return Words;
}
