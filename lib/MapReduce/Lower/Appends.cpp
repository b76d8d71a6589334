//===- Appends.cpp - `push_back` as a compaction --------------------------===//
//
//   for (...) if (keep(v)) out.push_back(v);
//
// becomes
//
//   long out_count = 0;
//   culoom::Tail out_tail(out, out_count, room);
//   do for (...) if (keep(v)) out_tail[out_count++] = v;
//   while (culoom::mustRepeat(out_tail));
//
// The tail appends its elements when it dies. If the number of trips bounds the
// count, it has room for all. Otherwise the room is a guess, and a loop that
// overflows it runs again, so it must have no effect that could be seen twice.
//
//===----------------------------------------------------------------------===//

#include "Decompose/StatementText.h"
#include "Inline/Inlinable.h"
#include "Lower/Hoist.h"
#include "Lower/Iterators.h"
#include "Lower/LoopTrial.h"
#include "Lower/Steps.h"
#include "culoom/Syntax/Purity.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/ParentMap.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

/// A container that a loop only appends to.
struct Target {
  const Expr *Container;
  std::vector<const CallExpr *> Appends = {}, Sizes = {};
};

} // namespace

static std::string methodOf(const Stmt &S) {
  const auto *Call = dyn_cast<CallExpr>(&S);
  const Expr *Object = Call ? operandsOf(*Call).first : nullptr;
  return Object && Call->getDirectCallee() &&
                 llvm::is_contained({"std::vector", "std::basic_string"},
                                    libraryClass(Object->getType()))
             ? Call->getDirectCallee()->getNameAsString()
             : "";
}

bool culoom::isAppend(const Stmt &S) {
  const std::string Name = methodOf(S);
  return Name == "push_back" || Name == "emplace_back" ||
         (Name == "operator+=" &&
          cast<CallExpr>(S).getArg(1)->getType()->isCharType());
}

static const Expr &objectOf(const Stmt &Call) {
  return *operandsOf(cast<CallExpr>(Call)).first->IgnoreParenImpCasts();
}

/// Nothing if \p Loop does more with a container than append and ask its size.
static std::optional<std::vector<Target>> targetsOf(const Stmt &Loop,
                                                    const Lowering &In) {
  std::vector<Target> Targets;
  const auto Find = [&](const Expr &E) {
    return llvm::find_if(Targets, [&](const Target &Each) {
      return areIdentical(*Each.Container, E, In.Context);
    });
  };
  anySubStmt(Loop, [&](const Stmt &S) {
    if (isAppend(S) && Find(objectOf(S)) == Targets.end())
      Targets.push_back({&objectOf(S)});
    return false;
  });
  const Stmt &Body = *bodyOfLoop(Loop);
  const ParentMap Parents(const_cast<Stmt *>(&Loop));
  size_t Uses = 0, Mentions = 0;
  anySubStmt(Body, [&](const Stmt &S) {
    if (methodOf(S).empty() || Find(objectOf(S)) == Targets.end())
      return false;
    const Stmt *User = Parents.getParent(&S);
    if (isa<ExprWithCleanups>(User))
      User = Parents.getParent(User);
    const bool IsSize = methodOf(S) == "size";
    if (IsSize || (isAppend(S) && !isa<Expr, DeclStmt, ReturnStmt>(User))) {
      Target &Own = *Find(objectOf(S));
      (IsSize ? Own.Sizes : Own.Appends).push_back(cast<CallExpr>(&S));
      ++Uses;
    }
    return false;
  });
  anySubStmt(Loop, [&](const Stmt &S) {
    Mentions +=
        isa<DeclRefExpr, MemberExpr>(S) && Find(cast<Expr>(S)) != Targets.end();
    return false;
  });
  const auto IsFit = [&](const Target &Each) {
    const QualType Element = elementOfRange(Each.Container->getType());
    // Nothing may have instantiated the class yet. The kernel's text will.
    return isNamePath(*Each.Container) && !Element.isNull() &&
           (Element->isIncompleteType() ||
            isBitwiseCopyable(Element, In.Context)) &&
           !anySubStmt(*Each.Container, [&](const Stmt &S) {
             return isa<DeclRefExpr>(S) &&
                    Loop.getBeginLoc() <
                        cast<DeclRefExpr>(S).getDecl()->getLocation();
           });
  };
  if (Targets.empty() || Uses != Mentions || !llvm::all_of(Targets, IsFit))
    return std::nullopt;
  return Targets;
}

/// Statements that let a loop's second run start as its first did: the
/// declarations, and the assignments. Nothing if it stores what it has read.
static std::optional<std::pair<std::string, std::string>>
checkpoint(const LoopTrial &Trial, Lowering &In) {
  const Region &R = *Trial.Model;
  std::string Saves, Restores;
  for (const Variable &Var : R.Variables) {
    if (Var.From != Variable::Captured || !Var.Writes ||
        &Var == Trial.loop().Counter)
      continue;
    if (Var.IsArray) {
      if (libraryClass(Var.Type) != "std::vector" ||
          llvm::any_of(R.Accesses, [&](const Access &A) {
            return A.Var == &Var && !A.IsWrite;
          }))
        return std::nullopt;
      continue;
    }
    if (!Var.Precondition.empty() || Var.IsNamedInCall)
      return std::nullopt;
    if (llvm::none_of(R.Accesses, [&](const Access &A) {
          return A.Var == &Var && !A.IsWrite && A.AssignedSince < 0;
        }))
      continue;
    const std::string Name = In.fresh(Var.Name + "_before");
    Saves += "const auto " + Name + " = " + Var.Spelling + ";\n";
    Restores += Var.Spelling + " = " + Name + ";\n";
  }
  return std::pair(Saves, Restores);
}

/// The containers that \p Own may be under another name, each after a comma.
/// Nothing if a called function names it.
static std::optional<std::string> aliasesOf(const Target &Own,
                                            const Region &R) {
  const auto *Member = dyn_cast<MemberExpr>(Own.Container);
  const ValueDecl *Named =
      Member ? Member->getMemberDecl() : variableIn(*Own.Container);
  std::string Others;
  for (const Variable &Var : R.Variables) {
    if (Var.IsNamedInCall &&
        (Var.Declared == Named ||
         StringRef(Var.Spelling).contains((Named->getName() + ".").str())))
      return std::nullopt;
    if (Var.isContainer() && Var.Precondition.empty() && !Var.IsNamedInCall &&
        R.Context->hasSameUnqualifiedType(Var.Type, Own.Container->getType()) &&
        (Named->getType()->isReferenceType() || !Var.Decl ||
         Var.Decl->getType()->isReferenceType()))
      Others += ", " + Var.Spelling;
  }
  return Others;
}

static void editUses(const Target &Own, const std::string &Type,
                     const std::string &Tail, const std::string &Count,
                     const std::string &Old, Lowering &In) {
  for (const CallExpr *Each : Own.Sizes)
    In.Text.replace(Each->getSourceRange(),
                    "(" + Old + " + std::size_t(" + Count + "))");
  const QualType Element = elementOfRange(Own.Container->getType());
  for (const CallExpr *Each : Own.Appends)
    In.Text.replace(Each->getSourceRange(), [=, &Context = In.Context](
                                                const SourceRewriter &Inner) {
      const ArrayRef<const Expr *> Given = operandsOf(*Each).second;
      std::vector<std::string> Values;
      for (const Expr *Value : Given)
        Values.push_back(Inner.copy(Value->getSourceRange()));
      std::string Value = llvm::join(Values, ", ");
      const std::string Made =
          StringRef(Type).contains(' ') ? "culoom::Same<" + Type + ">" : Type;
      if (StringRef(untagged(Value)).starts_with("{"))
        Value.insert(0, Made);
      else if (Given.size() != 1 ||
               !Context.hasSameUnqualifiedType(asWritten(*Given[0]).getType(),
                                               Element))
        Value = Made + "(" + Value + ")";
      return Tail + "[" + Count + "++] = " + Value;
    });
}

static bool lowerAppendsOf(const Stmt &Loop, Lowering &In) {
  const std::optional<std::vector<Target>> Targets = targetsOf(Loop, In);
  if (!Targets)
    return false;
  std::vector<const Stmt *> Calls;
  for (const Target &Each : *Targets)
    llvm::append_range(
        Calls, llvm::concat<const CallExpr *const>(Each.Appends, Each.Sizes));
  const std::vector<const Stmt *> Exits = exitsOf(Loop);
  const std::optional<LoopTrial> Trial = tryLoop(Loop, In, Exits, Calls);
  if (!Trial || !Trial->IsKernel)
    return false;
  const bool IsNested = anySubStmt(*bodyOfLoop(Loop), [](const Stmt &S) {
    return bodyOfLoop(S) && anySubStmt(S, isAppend);
  });
  const std::optional<CountedHeader> Header =
      IsNested ? std::nullopt : headerOf(Loop, *Trial, In);
  const bool IsBounded = Header && !Header->First.empty() &&
                         Trial->loop().High.isKnown() &&
                         Trial->loop().Low.isKnown();
  const auto Checkpoint = Exits.empty() ? checkpoint(*Trial, In) : std::nullopt;
  if (!IsBounded && !Checkpoint)
    return false;

  std::string Before = Checkpoint ? Checkpoint->first : "";
  std::vector<std::string> Tails;
  std::vector<std::function<void()>> Edits;
  for (const Target &Each : *Targets) {
    const std::optional<std::string> Aliases = aliasesOf(Each, *Trial->Model),
                                     Type = In.spell(elementOfRange(
                                         Each.Container->getType()));
    if (!Aliases || !Type)
      return false;
    const auto *Member = dyn_cast<MemberExpr>(Each.Container);
    const std::string Stem = StringRef((Member ? Member->getMemberDecl()
                                               : variableIn(*Each.Container))
                                           ->getName())
                                 .rtrim('_')
                                 .str(),
                      Own = In.copy(*Each.Container),
                      Count = In.fresh(Stem + "_count"),
                      Old = In.fresh(Stem + "_old");
    std::string Room = IsBounded ? std::to_string(Each.Appends.size()) +
                                       " * culoom::tripsOf(long(" +
                                       Header->First + "), " + Header->Stride +
                                       ", " + Header->Limit + ")"
                                 : "";
    if (Checkpoint)
      Room = "culoom::guessRoom(" + Room + ")";
    Tails.push_back(In.fresh(Stem + "_tail"));
    if (!Each.Sizes.empty())
      Before += "const std::size_t " + Old + " = " + Own + ".size();\n";
    Before += "long " + Count + " = 0;\nculoom::Tail " + Tails.back() + "(" +
              Own + ", " + Count + ", " + Room + *Aliases + ");\n";
    Edits.emplace_back([=, &In, Tail = Tails.back()] {
      editUses(Each, *Type, Tail, Count, Old, In);
    });
  }
  for (const std::function<void()> &Edit : Edits)
    Edit();
  std::string Text = copyStatements(Loop, In.Context, In.Text);
  if (&Loop == In.At.Body)
    Text = In.underDirective(Text);
  if (Checkpoint)
    Text = "do {\n" + Checkpoint->second + Text +
           "} while (culoom::mustRepeat(" + llvm::join(Tails, ", ") + "));";
  In.UsesRuntime = true;
  In.replaceByBlock(Loop, Before + Text);
  return true;
}

bool culoom::lowerAppends(Lowering &In) {
  return forEachHostLoop(
      In, isAppend, [&](const Stmt &Loop) { return lowerAppendsOf(Loop, In); });
}
