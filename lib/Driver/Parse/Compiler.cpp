//===- Compiler.cpp - Setting Clang up for a file -------------------------===//

#include "Parse/Compiler.h"
#include "Parse/HostMacros.h"
#include "Parse/Prelude.h"
#include "culoom/Driver/Files.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;
using namespace culoom;
using namespace culoom::driver;
namespace vfs = llvm::vfs;

static constexpr StringRef PreamblePath = "/culoom/preamble.pch";

namespace {

class OpenText : public vfs::File {
public:
  OpenText(const vfs::Status &OnDisk, std::unique_ptr<llvm::MemoryBuffer> Text)
      : Status(vfs::Status::copyWithNewSize(OnDisk, Text->getBufferSize())),
        Text(std::move(Text)) {}

  llvm::ErrorOr<vfs::Status> status() override { return Status; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  getBuffer(const Twine &, int64_t, bool, bool) override {
    return std::move(Text);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status Status;
  std::unique_ptr<llvm::MemoryBuffer> Text;
};

/// Serves each draft's text in place of the file on disk. A file keeps its
/// identity, so `#pragma once` holds through links.
class DraftFileSystem : public vfs::ProxyFileSystem {
public:
  DraftFileSystem(IntrusiveRefCntPtr<vfs::FileSystem> Disk,
                  const Command &Compile, Drafts &Files)
      : ProxyFileSystem(std::move(Disk)), Compile(Compile), Files(Files) {
    for (const auto &[Path, Each] : Files) {
      const llvm::ErrorOr<vfs::Status> OnDisk = ProxyFileSystem::status(Path);
      if (OnDisk && OnDisk->isRegularFile())
        Known[OnDisk->getUniqueID()] = &Each;
      else
        Unsaved[Path] = {&Each, vfs::getNextVirtualUniqueID()};
    }
  }

  llvm::ErrorOr<vfs::Status> status(const Twine &Name) override {
    llvm::ErrorOr<vfs::Status> OnDisk = ProxyFileSystem::status(Name);
    if (OnDisk && OnDisk->isDirectory())
      return OnDisk;
    const auto File = openFileForRead(Name);
    return File ? (*File)->status() : OnDisk;
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Name) override {
    const llvm::ErrorOr<vfs::Status> OnDisk = ProxyFileSystem::status(Name);
    if (!OnDisk || !OnDisk->isRegularFile()) {
      const auto Found = Unsaved.empty()
                             ? Unsaved.end()
                             : Unsaved.find(realPath(Name, Compile.Directory));
      if (Found == Unsaved.end())
        return ProxyFileSystem::openFileForRead(Name);
      return open(*Found->second.first,
                  vfs::Status(Name, Found->second.second, {}, 0, 0, 0,
                              llvm::sys::fs::file_type::regular_file,
                              llvm::sys::fs::all_read));
    }
    const Draft *&Own = Known[OnDisk->getUniqueID()];
    if (Own)
      return open(*Own, *OnDisk);
    auto Text = getUnderlyingFS().getBufferForFile(Name);
    if (!Text)
      return Text.getError();
    if (!(*Text)->getBuffer().contains("culoom"))
      return std::make_unique<OpenText>(*OnDisk, std::move(*Text));
    const std::string Path = realPath(Name, Compile.Directory);
    Own = &Files
               .try_emplace(Path, shownPath(Path), Path,
                            (*Text)->getBuffer().str())
               .first->second;
    return open(*Own, *OnDisk);
  }

private:
  static std::unique_ptr<vfs::File> open(const Draft &File,
                                         const vfs::Status &Status) {
    return std::make_unique<OpenText>(
        Status,
        llvm::MemoryBuffer::getMemBufferCopy(File.Rewritten.text(), File.Name));
  }

  const Command &Compile;
  Drafts &Files;
  std::map<llvm::sys::fs::UniqueID, const Draft *> Known;
  /// Drafts with no regular file: an editor's new files, and pipes.
  std::map<std::string, std::pair<const Draft *, llvm::sys::fs::UniqueID>>
      Unsaved;
};

struct InclusionRecorder : PPCallbacks {
  InclusionRecorder(const SourceManager &Sources, StringRef Directory,
                    IncludedNames &Names)
      : Sources(Sources), Directory(Directory), Names(Names) {}

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef File, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    if (File && !isSystem(Kind))
      Names[{realPath(Sources.getFilename(Hash), Directory),
             Sources.getFileOffset(Hash)}] =
          absolutePath(File->getName(), Directory);
  }

  const SourceManager &Sources;
  StringRef Directory;
  IncludedNames &Names;
};

} // namespace

llvm::Expected<std::unique_ptr<CompilerInstance>>
culoom::driver::makeCompiler(const Command &Compile, Drafts *Files,
                             DiagnosticConsumer &Listener,
                             const Preamble *Saved) {
  llvm::Expected<std::vector<std::string>> Words = clangCommand(Compile);
  if (!Words)
    return Words.takeError();
  Words->insert(Words->begin() + 1, {"-include", PreludePath.str()});
  // Whether an error matters is only known at the end.
  llvm::append_values(*Words, "-idirafter", "/culoom", "-ferror-limit=0", "--",
                      Compile.File);

  IntrusiveRefCntPtr<vfs::FileSystem> Disk = vfs::createPhysicalFileSystem();
  if (const std::error_code Code =
          Disk->setCurrentWorkingDirectory(Compile.Directory))
    return llvm::createFileError(Compile.Directory, Code);
  if (Files)
    Disk = llvm::makeIntrusiveRefCnt<DraftFileSystem>(Disk, Compile, *Files);
  const auto Memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  Memory->addFile(PreludePath, 0, llvm::MemoryBuffer::getMemBuffer(prelude()));
  // Clang's CUDA wrapper includes this, and a toolkit need not have cuRAND.
  Memory->addFile("/culoom/curand_mtgp32_kernel.h", 0,
                  llvm::MemoryBuffer::getMemBuffer(""));
  Memory->addFile(PreambleEndPath, 0,
                  llvm::MemoryBuffer::getMemBuffer(PreambleEnd));
  if (Saved)
    Memory->addFileNoOwn(
        PreamblePath, 0,
        {StringRef(Saved->Bytes.data(), Saved->Bytes.size()), PreamblePath});
  const auto All = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(Disk);
  All->pushOverlay(Memory);

  DiagnosticOptions Diagnostics;
  Diagnostics.IgnoreWarnings = true;
  CreateInvocationOptions Options;
  Options.VFS = All;
  Options.Diags = CompilerInstance::createDiagnostics(
      *All, Diagnostics, &Listener, /*ShouldOwnClient=*/false);
  std::shared_ptr<CompilerInvocation> Invocation = createInvocation(
      llvm::map_to_vector(*Words, std::mem_fn(&std::string::c_str)), Options);
  if (!Invocation || Options.Diags->hasErrorOccurred())
    return llvm::createStringError("Clang doesn't take the flags of " +
                                   Compile.File);
  Invocation->getFrontendOpts().DisableFree = false;
  Invocation->getFrontendOpts().SkipFunctionBodies = true;
  PreprocessorOptions &Start = Invocation->getPreprocessorOpts();
  Start.Includes.push_back(PreambleEndPath.str());
  if (Saved) {
    Start.ImplicitPCHInclude = PreamblePath;
    Start.DisablePCHOrModuleValidation = DisableValidationForModuleKind::PCH;
  }
  auto Compiler = std::make_unique<CompilerInstance>(Invocation);
  Compiler->setVirtualFileSystem(All);
  Compiler->createDiagnostics(&Listener, /*ShouldOwnClient=*/false);
  Compiler->createFileManager();
  if (!Compiler->createTarget())
    return llvm::createStringError("Clang doesn't know the target of " +
                                   Compile.File);
  return Compiler;
}

IncludedNames culoom::driver::preprocess(const Command &Compile) {
  IncludedNames Names;
  IgnoringDiagConsumer Quiet;
  // If this fails, so does the parse or the compiler, and says why.
  const auto Compiler =
      expectedToOptional(makeCompiler(Compile, nullptr, Quiet));
  PreprocessOnlyAction Action;
  if (!Compiler || !Action.BeginSourceFile(
                       **Compiler, (*Compiler)->getFrontendOpts().Inputs[0]))
    return Names;
  Preprocessor &PP = (*Compiler)->getPreprocessor();
  showHostMacros(PP, Compile);
  PP.SetMacroExpansionOnlyInDirectives();
  PP.addPPCallbacks(std::make_unique<InclusionRecorder>(
      PP.getSourceManager(), Compile.Directory, Names));
  llvm::consumeError(Action.Execute());
  Action.EndSourceFile();
  return Names;
}
