//===- Rewrite.cpp - One file through all passes --------------------------===//

#include "culoom/Driver/Rewrite.h"
#include "culoom/Driver/Passes.h"
#include "culoom/Edit/Excerpt.h"
#include "culoom/Edit/Generated.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;
using namespace culoom;

/// nvcc has these for the host too, and Clang's headers only for the device.
static constexpr StringRef PreludePath = "/culoom/prelude.h", Prelude = R"cpp(
#pragma clang system_header
#define CULOOM_MIN_MAX(Result, Left, Right)                                    \
  __host__ Result min(Left, Right);                                            \
  __host__ Result max(Left, Right);
#define CULOOM_INTEGERS(Signed, Unsigned)                                      \
  CULOOM_MIN_MAX(Signed, Signed, Signed)                                       \
  CULOOM_MIN_MAX(Unsigned, Unsigned, Unsigned)                                 \
  CULOOM_MIN_MAX(Unsigned, Signed, Unsigned)                                   \
  CULOOM_MIN_MAX(Unsigned, Unsigned, Signed)
CULOOM_INTEGERS(int, unsigned)
CULOOM_INTEGERS(long, unsigned long)
CULOOM_INTEGERS(long long, unsigned long long)
CULOOM_MIN_MAX(float, float, float)
CULOOM_MIN_MAX(double, double, double)
CULOOM_MIN_MAX(double, float, double)
CULOOM_MIN_MAX(double, double, float)
__host__ float rsqrtf(float), rsqrt(float), sinpif(float), cospif(float);
__host__ float erfinvf(float), normcdff(float);
__host__ double rsqrt(double), sinpi(double), cospi(double);
__host__ double erfinv(double), normcdf(double);
)cpp";

namespace {

/// One parse of one file.
struct Job {
  StringRef Path;
  Stripped Source;
  bool Explains;

  std::deque<Directive> Directives = {};
  std::vector<Message> Messages = {};
  std::optional<MacroRecord> Macros = {};
  std::optional<std::string> Result = {};
  bool LeavesDirectives = false;
};

class Consumer : public ASTConsumer {
public:
  Consumer(Job &Work, const SourceManager &Sources)
      : Work(Work), Sources(Sources) {}

  bool shouldSkipFunctionBody(Decl *D) override {
    return Sources.isInSystemHeader(D->getLocation());
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    bindDirectives(Context, Work.Directives, Work.Messages);
    DiagnosticsEngine &Engine = Context.getDiagnostics();
    for (Directive &Each : Work.Directives)
      Each.IsValid &= !Engine.hasErrorOccurred();
    const SourceLocation Start =
        Sources.getLocForStartOfFile(Sources.getMainFileID());
    if (!Work.Source.Problem.empty())
      Work.Messages = {{Diag::BrokenMarker,
                        Start.getLocWithOffset(int(Work.Source.ProblemOffset)),
                        {Work.Source.Problem}}};
    else if (llvm::Expected<std::string> Text = rewrite())
      Work.Result = std::move(*Text);
    else
      Work.Messages.push_back(
          {Diag::CannotEdit, Start, {llvm::toString(Text.takeError())}});

    // The instantiations of a template mostly say the same.
    for (auto Each = Work.Messages.begin(); Each != Work.Messages.end(); ++Each)
      if ((Work.Explains || !Each->isExplanation()) &&
          std::find(Work.Messages.begin(), Each, *Each) == Each)
        report(*Each, Engine);
  }

private:
  llvm::Expected<std::string> rewrite() {
    for (const Directive &Each : Work.Directives)
      if (!Sources.isWrittenInMainFile(Each.Range.getBegin()))
        Work.Messages.push_back({Diag::DirectiveInHeader, Each.Loc});
    llvm::Expected<FileEdits> Made =
        runPasses(Work.Directives, *Work.Macros, Sources.getMainFileID(),
                  Work.Path, Work.Messages);
    if (!Made)
      return Made.takeError();
    Work.LeavesDirectives = Made->LeavesDirectives;
    return tooling::applyAllReplacements(Work.Source.Text, Made->Edits);
  }

  Job &Work;
  const SourceManager &Sources;
};

class Action : public ASTFrontendAction {
public:
  explicit Action(Job &Work) : Work(Work) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    Compiler.getFrontendOpts().SkipFunctionBodies = true;
    Work.Macros.emplace(Compiler.getPreprocessor());
    addPragmaHandler(Compiler.getPreprocessor(), Work.Directives,
                     Work.Messages);

    // Diagnostics count the lines of the file as it is, generated ones too.
    SourceManager &Sources = Compiler.getSourceManager();
    for (const auto &[Offset, Line] : Work.Source.Lines)
      if (Offset > 0)
        Sources.AddLineNote(
            Sources.getComposedLoc(Sources.getMainFileID(), Offset - 1), Line,
            -1, false, false, SrcMgr::C_User);
    return std::make_unique<Consumer>(Work, Sources);
  }

private:
  Job &Work;
};

} // namespace

static std::optional<std::string> rewrite(StringRef Path, Stripped Source,
                                          const RewriteOptions &Options) {
  Job Work{Path, std::move(Source), Options.Explains};
  const auto Disk = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(
      llvm::vfs::getRealFileSystem());
  const auto Memory =
      llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  Disk->pushOverlay(Memory);
  Memory->addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(Work.Source.Text));
  Memory->addFile(PreludePath, 0, llvm::MemoryBuffer::getMemBuffer(Prelude));
  const auto Files =
      llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions(), Disk);

  std::vector<std::string> Command = Options.Command;
  Command.insert(Command.begin() + 1, {"-include", PreludePath.str()});
  Command.insert(Command.end(), {"--", Path.str()});
  if (!tooling::ToolInvocation(Command, std::make_unique<Action>(Work),
                               Files.get())
           .run())
    return std::nullopt;
  if (Work.Result && Work.LeavesDirectives)
    return rewrite(Path, {*Work.Result, {}, {}}, Options);
  return Work.Result;
}

std::optional<std::string> culoom::rewriteFile(StringRef Path, StringRef Text,
                                               const RewriteOptions &Options) {
  return rewrite(Path, stripGenerated(Text), Options);
}
