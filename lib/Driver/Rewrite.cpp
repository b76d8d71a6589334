//===- Rewrite.cpp - One file through all passes --------------------------===//

#include "culoom/Driver/Rewrite.h"
#include "culoom/Edit/Excerpt.h"
#include "culoom/Edit/Generated.h"
#include "culoom/MapReduce/MapReduce.h"
#include "culoom/Warp/Warp.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Tooling/Tooling.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <set>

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

/// Includes the runtime, out of reach of the user's macros. It uses no name in
/// capitals alone, so those can stay.
static std::string includeRuntime(const MacroRecord &Macros, SourceLocation At,
                                  StringRef Header = "runtime.cuh") {
  std::string Before, After;
  for (const std::string &Name : Macros.definedAt(At))
    if (!Name.starts_with("_") && llvm::any_of(Name, llvm::isLower)) {
      Before +=
          "#pragma push_macro(" + quoted(Name) + ")\n#undef " + Name + "\n";
      After += "#pragma pop_macro(" + quoted(Name) + ")\n";
    }
  return Before + "#include <culoom/" + Header.str() + ">\n" + After;
}

static bool hasCLinkage(const Decl &D) {
  return D.getLexicalDeclContext()->isExternCContext();
}

/// `warp` edits a function in place, and leaves no directive for a later run.
static std::vector<TextEdit> runWarp(const std::deque<Directive> &Directives,
                                     const MacroRecord &Macros,
                                     const FileEditor &Editor,
                                     std::vector<Message> &Messages) {
  const SourceManager &Sources = Macros.PP.getSourceManager();
  std::map<SourceLocation, std::vector<const Directive *>> ByFunction;
  for (const Directive &Each : Directives)
    if (Each.IsValid && Each.Name == Directive::Warp)
      ByFunction[Each.Sites[0].Function->getBody()->getBeginLoc()].push_back(
          &Each);
  std::vector<TextEdit> Edits;
  std::set<const Decl *> HasRuntime;
  for (const auto &[Place, Own] : ByFunction) {
    std::optional<WarpRewrite> Function = rewriteWarp(Own, Macros, Messages);
    if (!Function)
      continue;
    const auto InsertBefore = [&](const Decl &D, const std::string &Code) {
      const unsigned Offset = Sources.getFileOffset(Editor.placeBefore(D));
      const bool StartsLine =
          Sources.getColumnNumber(Sources.getMainFileID(), Offset) == 1;
      Edits.push_back({Offset, 0, (StartsLine ? "" : "\n") + Code});
    };
    // Each declaration may be under another #if, so each gets the runtime.
    if (const Decl *Top = Own[0]->TopLevel; HasRuntime.insert(Top).second)
      InsertBefore(
          *Top, includeRuntime(Macros, Editor.placeBefore(*Top), "warp.cuh"));
    if (!Function->Helpers.empty())
      InsertBefore(*Own[0]->Outermost,
                   hasCLinkage(*Own[0]->Outermost)
                       ? "extern \"C++\" {\n" + Function->Helpers + "}\n"
                       : Function->Helpers);
    llvm::append_range(Edits, Function->Edits);
  }
  return Edits;
}

/// Adds \p More to \p Edits. Insertions at one place keep their order.
static llvm::Error addEdits(tooling::Replacements &Edits,
                            ArrayRef<TextEdit> More, StringRef Path,
                            StringRef Text) {
  const StringRef LineEnd = Text.detectEOL() == "\r\n" ? "\r\n" : "\n";
  std::map<unsigned, std::pair<unsigned, std::string>> ByOffset;
  for (const tooling::Replacement &Each : Edits)
    ByOffset[Each.getOffset()] = {Each.getLength(),
                                  Each.getReplacementText().str()};
  for (const TextEdit &Each : More) {
    ByOffset[Each.Offset].first += Each.Length;
    ByOffset[Each.Offset].second +=
        llvm::join(llvm::to_vector(llvm::split(Each.Text, '\n')), LineEnd);
  }
  Edits.clear();
  for (const auto &[Offset, Change] : ByOffset)
    if (llvm::Error Conflict =
            Edits.add({Path, Offset, Change.first, Change.second}))
      return Conflict;
  return llvm::Error::success();
}

/// The pipeline, from bound directives to the file's new text.
static llvm::Expected<std::string>
runPasses(const std::deque<Directive> &Directives, const MacroRecord &Macros,
          const SourceManager &Sources, StringRef Path,
          std::vector<Message> &Messages) {
  const StringRef Text = Sources.getBufferData(Sources.getMainFileID());
  if (Directives.empty())
    return Text.str();
  llvm::Expected<FileEditor> Editor = FileEditor::create(Sources, Path);
  if (!Editor)
    return Editor.takeError();
  llvm::StringSet<> Names;
  std::set<const Decl *> HasRuntime;
  for (const Directive &Each : Directives) {
    if (!Each.IsValid || Each.Name != Directive::MapReduce)
      continue;
    const SourceLocation Destination = Editor->placeBefore(*Each.Outermost);
    std::optional<LoopRewrite> Loop =
        rewriteMapReduce(Each, Macros, Destination, Names, Messages);
    if (!Loop)
      continue;
    if (hasCLinkage(*Each.Outermost))
      Loop->Definition = "extern \"C++\" {\n" + Loop->Definition + "}\n";
    // Each declaration may be under another #if, so each gets the runtime.
    if (const SourceLocation Top = Editor->placeBefore(*Each.TopLevel);
        HasRuntime.insert(Each.TopLevel).second) {
      if (Top == Destination)
        Loop->Definition.insert(0, includeRuntime(Macros, Top));
      else
        Editor->insert(Top, "generated", includeRuntime(Macros, Top));
    }
    Editor->insert(Destination, "generated from the loop below; edits are lost",
                   Loop->Definition);
    Editor->replaceDirective(Each.Range, Loop->Call);
  }
  llvm::Expected<tooling::Replacements> Edits = Editor->replacements();
  if (!Edits)
    return Edits.takeError();
  if (llvm::Error Conflict = addEdits(
          *Edits, runWarp(Directives, Macros, *Editor, Messages), Path, Text))
    return Conflict;
  return tooling::applyAllReplacements(Text, *Edits);
}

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
    const SourceLocation Start =
        Sources.getLocForStartOfFile(Sources.getMainFileID());
    if (!Work.Source.Problem.empty())
      Work.Messages = {{Diag::BrokenMarker,
                        Start.getLocWithOffset(int(Work.Source.ProblemOffset)),
                        {Work.Source.Problem}}};
    else if (llvm::Expected<std::string> Text =
                 runPasses(Work.Directives, *Work.Macros, Sources, Work.Path,
                           Work.Messages))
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

std::optional<std::string> culoom::rewriteFile(StringRef Path, StringRef Text,
                                               const RewriteOptions &Options) {
  Job Work{Path, stripGenerated(Text), Options.Explains};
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
  return Work.Result;
}
