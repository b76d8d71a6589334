//===- Gotos.cpp - Forward jumps as conditions ----------------------------===//
//
// If-conversion, after Erosa and Hendren. A jump sets a flag, which guards the
// statements up to its label and ends the loops that it leaves:
//
//   if (a) goto x;            bool to_x = false;
//   f();                      if (a) to_x = true;
//   if (b) goto x;      ->    if (!to_x) { f(); if (b) to_x = true;
//   g();                                   if (!to_x) { g(); } }
//   x: h();                   h();
//
// A label with one `if (a) goto x;` in its own block needs no flag.
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Lower/Hoist.h"
#include "Lower/Steps.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ParentMap.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

struct Label {
  const Stmt *Block = nullptr;
  std::vector<const GotoStmt *> Jumps = {};
  /// The `if` around the only jump, or else the flag.
  const IfStmt *Skip = nullptr;
  std::string Flag = {};
};

class GotoRemover {
public:
  explicit GotoRemover(Lowering &In)
      : In(In), Parents(const_cast<Stmt *>(In.At.Body)) {}

  bool run();

private:
  bool findLabels();
  /// The loop or `switch` nearest around \p S, below the block of \p Target.
  const Stmt *breakableAround(const Stmt &S, const Label &Target) const;
  /// The test that no flag is set which \p S may leave set for the next
  /// statement.
  std::string goesOn(const Stmt &S) const;
  void editJumps(const Label &Target);
  bool editBlock(const CompoundStmt &Block);

  Lowering &In;
  const ParentMap Parents;
  llvm::MapVector<const LabelStmt *, Label> Labels;
};

} // namespace

static const Stmt *unlabelled(const Stmt *S) {
  return isa<LabelStmt>(S) ? unlabelled(cast<LabelStmt>(S)->getSubStmt()) : S;
}

/// The `if` whose only arm is \p Jump, if the next label in its block is \p
/// Target.
static const IfStmt *soleTestOf(const GotoStmt &Jump, const Stmt &Block,
                                const Stmt *Target) {
  const IfStmt *Found = nullptr;
  for (const Stmt *Each : Block.children()) {
    if (Found && isa<LabelStmt>(Each))
      return Each == Target ? Found : nullptr;
    const auto *If = dyn_cast<IfStmt>(unlabelled(Each));
    if (!If || If->getElse() || If->getInit() || If->getConditionVariable())
      continue;
    const auto *Arm = dyn_cast<CompoundStmt>(If->getThen());
    if (If->getThen() == &Jump ||
        (Arm && Arm->size() == 1 && Arm->body_front() == &Jump))
      Found = If;
  }
  return nullptr;
}

bool GotoRemover::findLabels() {
  const bool IsUnfit = anySubStmt(*In.At.Body, [&](const Stmt &S) {
    if (const auto *Own = dyn_cast<LabelStmt>(&S)) {
      const Stmt *Block = Own;
      while (isa_and_nonnull<LabelStmt>(Block))
        Block = Parents.getParent(Block);
      Labels[Own].Block = Block;
      return !isa_and_nonnull<CompoundStmt>(Block) ||
             isa_and_nonnull<SwitchStmt>(Parents.getParent(Block));
    }
    const auto *Declared = dyn_cast<DeclStmt>(&S);
    return Declared && llvm::any_of(Declared->decls(), [](const Decl *Each) {
             return isa<VarDecl>(Each) && cast<VarDecl>(Each)->isStaticLocal();
           });
  });
  return !IsUnfit && !Labels.empty() &&
         !anySubStmt(*In.At.Function->getBody(), [&](const Stmt &S) {
           const auto *Jump = dyn_cast<GotoStmt>(&S);
           auto *Own =
               Jump ? Labels.find(Jump->getLabel()->getStmt()) : Labels.end();
           if (Own == Labels.end())
             return isa<AddrLabelExpr>(S);
           Own->second.Jumps.push_back(Jump);
           return !hasSubStmt(*Own->second.Block, Jump) ||
                  hasSubStmt(*Own->first, Jump) ||
                  In.Context.getSourceManager().isBeforeInTranslationUnit(
                      Own->first->getBeginLoc(), Jump->getBeginLoc());
         });
}

const Stmt *GotoRemover::breakableAround(const Stmt &S,
                                         const Label &Target) const {
  for (const Stmt *Around = Parents.getParent(&S); Around != Target.Block;
       Around = Parents.getParent(Around))
    if (bodyOfLoop(*Around) || isa<SwitchStmt>(Around))
      return Around;
  return nullptr;
}

std::string GotoRemover::goesOn(const Stmt &S) const {
  std::vector<std::string> Tests;
  for (const auto &[Own, Target] : Labels)
    if (!Target.Skip && !hasSubStmt(S, Own) &&
        llvm::any_of(Target.Jumps,
                     [&](const Stmt *Each) { return hasSubStmt(S, Each); }) &&
        !breakableAround(S, Target))
      Tests.push_back("!" + Target.Flag);
  return llvm::join(Tests, " && ");
}

void GotoRemover::editJumps(const Label &Target) {
  llvm::SmallPtrSet<const Stmt *, 4> Left;
  for (const GotoStmt *Jump : Target.Jumps) {
    const Stmt *Inner = breakableAround(*Jump, Target);
    In.replaceByBlock(*Jump,
                      Target.Flag + " = true;" + (Inner ? "\nbreak;" : ""));
    for (;
         Inner && breakableAround(*Inner, Target) && Left.insert(Inner).second;
         Inner = breakableAround(*Inner, Target))
      replaceStatement(*Inner, In.Context, In.Text,
                       [Inner, &Context = In.Context,
                        Flag = Target.Flag](const SourceRewriter &Text) {
                         return "{\n" + copyStatements(*Inner, Context, Text) +
                                "if (" + Flag + ")\nbreak;\n}";
                       });
  }
}

/// Returns false if a guard would end a variable's scope early.
bool GotoRemover::editBlock(const CompoundStmt &Block) {
  // Each statement, with the guards that end or start before it.
  std::vector<std::pair<std::string, const Stmt *>> Parts;
  std::vector<const Label *> Pending;
  std::vector<const Decl *> Guarded, Ended;
  std::string Flags, Next;
  unsigned Open = 0;
  const auto Guard = [&](const std::string &Test) {
    Open += !Test.empty();
    Next += Test.empty() ? "" : "if (" + Test + ") {\n";
  };
  for (const Stmt *Each : Block.body()) {
    if (isa<LabelStmt>(Each)) {
      Next += std::string(std::exchange(Open, 0), '}') + "\n";
      llvm::append_range(Ended, std::exchange(Guarded, {}));
      for (const Stmt *Own = Each; isa<LabelStmt>(Own);
           Own = cast<LabelStmt>(Own)->getSubStmt()) {
        const Label &Reached = Labels[cast<LabelStmt>(Own)];
        std::erase(Pending, &Reached);
        Flags +=
            Reached.Flag.empty() ? "" : "bool " + Reached.Flag + " = false;\n";
      }
      Guard(llvm::join(
          llvm::map_range(Pending,
                          [](const Label *Own) { return "!" + Own->Flag; }),
          " && "));
    }
    const Stmt &S = *unlabelled(Each);
    if (llvm::any_of(Ended, [&](const Decl *Own) {
          return !isa<ValueDecl>(Own) ||
                 countMentions(S, *cast<ValueDecl>(Own));
        }))
      return false;
    if (llvm::is_contained(llvm::map_range(llvm::make_second_range(Labels),
                                           std::mem_fn(&Label::Skip)),
                           &S)) {
      Guard("!" + parenthesized(In.copy(*cast<IfStmt>(S).getCond())));
      continue;
    }
    if (const auto *Declared = dyn_cast<DeclStmt>(&S); Declared && Open)
      llvm::append_range(Guarded, Declared->decls());
    if (!isa<NullStmt>(S))
      Parts.emplace_back(std::exchange(Next, ""), &S);
    const std::string Test = goesOn(S);
    for (const Label &Target : llvm::make_second_range(Labels))
      if (llvm::is_contained(llvm::split(Test, " && "), "!" + Target.Flag) &&
          !llvm::is_contained(Pending, &Target))
        Pending.push_back(&Target);
    if (Each != Block.body_back() &&
        !isa<LabelStmt>(*std::next(llvm::find(Block.body(), Each))))
      Guard(Test);
  }
  In.Text.replace(Block.getSourceRange(), [=, &Context = In.Context,
                                           End = Next + std::string(Open, '}')](
                                              const SourceRewriter &Text) {
    std::string All = "{\n" + Flags;
    for (const auto &[Before, S] : Parts)
      All +=
          Before + (isa<CompoundStmt>(S) ? Text.copy(S->getSourceRange()) + "\n"
                                         : copyStatements(*S, Context, Text));
    return All + End + "}";
  });
  return true;
}

bool GotoRemover::run() {
  if (!findLabels())
    return false;
  for (auto &[Own, Target] : Labels) {
    Target.Skip = Target.Jumps.size() == 1
                      ? soleTestOf(*Target.Jumps[0], *Target.Block, Own)
                      : nullptr;
    if (Target.Skip || Target.Jumps.empty())
      continue;
    Target.Flag = In.fresh(std::string("to_") + Own->getName());
    editJumps(Target);
  }
  return !anySubStmt(*In.At.Body, [&](const Stmt &S) {
    const auto *Block = dyn_cast<CompoundStmt>(&S);
    return Block &&
           llvm::any_of(Block->body(),
                        [&](const Stmt *Each) {
                          return isa<LabelStmt>(Each) || !goesOn(*Each).empty();
                        }) &&
           !editBlock(*Block);
  });
}

bool culoom::removeGotos(Lowering &In) { return GotoRemover(In).run(); }
