//===- HostMacros.cpp - The host compiler's predefined macros -------------===//
//
// The user's `#if __GNUC__ >= 9` and `#ifdef __NVCC__` must go the way that
// they will in the build. System headers, shown the same macros, would use what
// Clang can't parse. So each macro on which the two compilers differ has two
// definitions, which are swapped wherever one kind of file gives way to the
// other.
//
//===----------------------------------------------------------------------===//

#include "Parse/HostMacros.h"
#include "Commands/Toolchain.h"
#include "clang/Basic/CodeGenOptions.h"
#include "clang/Frontend/FrontendOptions.h"
#include "clang/Frontend/Utils.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Serialization/PCHContainerOperations.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace clang;
using namespace culoom;
using namespace culoom::driver;

/// Under a preamble, the preprocessor no longer has them as text.
static Definitions clangsMacros(Preprocessor &PP) {
  std::string Given = PP.getPredefines();
  PreprocessorOptions Bare;
  Bare.Macros = PP.getPreprocessorOpts().Macros;
  Bare.PrecompiledPreambleBytes =
      PP.getPreprocessorOpts().PrecompiledPreambleBytes;
  InitializePreprocessor(PP, Bare, RawPCHContainerReader(), FrontendOptions(),
                         CodeGenOptions());
  Definitions Own = definitionsIn(PP.getPredefines());
  PP.setPredefines(std::move(Given));
  return Own;
}

/// The names that have two definitions.
static std::set<std::string> differences(const Definitions &Host,
                                         const Definitions &Clang,
                                         const Command &Compile) {
  std::vector<std::pair<std::string, std::string>> Different;
  std::ranges::set_symmetric_difference(Host, Clang,
                                        std::back_inserter(Different));
  std::set<std::string> Names;
  for (const std::string &Name : llvm::make_first_range(Different))
    // GCC spells the limits of double in long double, which no kernel may hold.
    if (!Name.starts_with("__DBL_"))
      Names.insert(Name);
  for (StringRef Word : Compile.flagsFor(Flag::Clang))
    if (Word.consume_front("-D") || Word.consume_front("-U"))
      Names.erase(Word.substr(0, Word.find_first_of("=(")).str());
  return Names;
}

namespace {

class MacroSwapper : public PPCallbacks {
public:
  MacroSwapper(Preprocessor &PP, const Definitions &Host,
               const Command &Compile)
      : PP(PP) {
    std::string Text;
    for (const std::string &Name : differences(Host, clangsMacros(PP), Compile))
      if (const auto Found = Host.find(Name); Found != Host.end())
        Text += Name + " " + Found->second + "\n";
      else
        Hidden[PP.getIdentifierInfo(Name)] = nullptr;
    define(Text);
    Hidden[PP.getIdentifierInfo(DriverVersion)] = nullptr;
  }

  void FileChanged(SourceLocation Loc, FileChangeReason,
                   SrcMgr::CharacteristicKind Kind, FileID) override {
    // The main file is entered before the predefined macros are read.
    if (PP.getPredefinesFileID().isInvalid())
      return;
    const bool IsUsers =
        !isSystem(Kind) &&
        PP.getSourceManager().getFileID(Loc) != PP.getPredefinesFileID();
    if (std::exchange(ShowsHosts, IsUsers) == IsUsers)
      return;
    IsPastWrapper |=
        IsUsers && PP.isMacroDefined("__CLANG_CUDA_RUNTIME_WRAPPER_H__");
    for (auto &[Name, Other] : Hidden)
      if (MacroInfo *Shown = std::exchange(Other, PP.getMacroInfo(Name)))
        PP.appendDefMacroDirective(Name, Shown, Loc);
      else if (Other)
        PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                          UndefMacroDirective(Loc));
  }

  /// Clang's headers include <cuda.h>, and nvcc's don't. So `#if CUDA_VERSION`
  /// is false until the user, or a library of theirs, does.
  void InclusionDirective(SourceLocation, const Token &, StringRef Name, bool,
                          CharSourceRange, OptionalFileEntryRef, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (!IsPastWrapper || llvm::sys::path::filename(Name) != "cuda.h")
      return;
    auto *const Found = Hidden.find(PP.getIdentifierInfo(DriverVersion));
    if (Found == Hidden.end())
      return;
    if (ShowsHosts && Found->second)
      PP.appendDefMacroDirective(Found->first, Found->second);
    Hidden.erase(Found);
  }

private:
  static constexpr StringRef DriverVersion = "CUDA_VERSION";

  /// Each line of \p Text is a name and its replacement.
  void define(StringRef Text) {
    SourceManager &Sources = PP.getSourceManager();
    const FileID File = Sources.createFileID(
        llvm::MemoryBuffer::getMemBufferCopy(Text, "<built-in>"),
        SrcMgr::C_System);
    Lexer Raw(File, Sources.getBufferOrFake(File), Sources, PP.getLangOpts());
    Token Next;
    for (Raw.LexFromRawLexer(Next); Next.isNot(tok::eof);) {
      MacroInfo *Macro = PP.AllocateMacroInfo(Next.getLocation());
      Macro->setDefinitionEndLoc(Next.getLocation());
      Hidden[PP.LookUpIdentifierInfo(Next)] = Macro;
      SmallVector<Token> Tokens;
      for (Raw.LexFromRawLexer(Next);
           Next.isNot(tok::eof) && !Next.isAtStartOfLine();
           Raw.LexFromRawLexer(Next)) {
        if (Next.is(tok::raw_identifier))
          PP.LookUpIdentifierInfo(Next);
        Macro->setDefinitionEndLoc(Next.getLocation());
        Tokens.push_back(Next);
      }
      Macro->setTokens(Tokens, PP.getPreprocessorAllocator());
    }
  }

  Preprocessor &PP;
  bool ShowsHosts = false, IsPastWrapper = false;
  /// The definitions that the other kind of file sees, or null.
  llvm::MapVector<IdentifierInfo *, MacroInfo *> Hidden;
};

} // namespace

void culoom::driver::showHostMacros(Preprocessor &PP, const Command &Compile) {
  Definitions Host = toolchainOf(Compile).Macros;
  if (Compile.Architecture)
    Host["__CUDA_ARCH__"] = std::to_string(Compile.Architecture);
  if (!Host.empty())
    PP.addPPCallbacks(std::make_unique<MacroSwapper>(PP, Host, Compile));
}
