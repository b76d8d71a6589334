//===- Reducers.cpp - The text of a kernel's accumulators -----------------===//

#include "Reducers.h"
#include "culoom/runtime/Contract.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"

using namespace clang;
using namespace culoom;

/// The counters, as arguments that rise from iteration to iteration.
static std::string position(const Accumulator &Each) {
  return listOf(
      Each.Position,
      [](const Node *N) {
        return (N->Repeats->countsDown() ? ", ~" : ", ") +
               N->Repeats->Counter->Name;
      },
      "");
}

/// The user's operation becomes a function, which also combines the threads'
/// results.
void ReducerWriter::fold(const Accumulator &Each, const std::string &Mark) {
  const Update &Form = *Each.Updates[0];
  const std::string Left = Out.Struct.fresh("left"),
                    Right = Out.Struct.fresh("right"),
                    Name = Text.nameOf(Each.Target[0]);
  SourceRewriter Operation = Text.Plain;
  for (const Expr *Mention : Form.Mentions)
    Operation.replace(Mention->getSourceRange(), Left);
  Operation.replace(Form.Candidate->getSourceRange(), Right);
  Folds[&Each] = "auto " + Mark + " = culoom::foldWith([&](auto " + Left +
                 ", auto " + Right + ") {\n" +
                 Operation.copyStatement(*Form.Assignment) + "\nreturn " +
                 Left + ";\n});\n";
  for (const Update *Own : Each.Updates)
    Text.Edited.replace(
        Own->Assignment->getSourceRange(), [=](const SourceRewriter &Inner) {
          return Mark + "(" + Name + ", " +
                 Inner.copy(Own->Candidate->getSourceRange()) + ")";
        });
}

/// Whether the loop's lambda can rebind the accumulator's name to an unsigned
/// type. A function's parameter wouldn't take that, and a member has no name.
bool ReducerWriter::wrapsByName(const Accumulator &Each) const {
  return Each.membersOf(*Each.Target[0]).empty() &&
         llvm::all_of(Each.Target, std::mem_fn(&Access::IsDirect));
}

void ReducerWriter::wrapMentions(const Accumulator &Each) {
  for (const Access *Write : distinctWrites(Each.Target))
    if (Each.mayOverflow(*Write->PartOf))
      for (const Expr *Mention : Write->PartOf->Mentions)
        Text.textOf(*Write).surround(Mention->getSourceRange(),
                                     "culoom::wrapping(", ")");
}

/// Makes the mark known where \p A is. Returns the mark's arguments after the
/// first, with the closing parenthesis. A function gets the position with the
/// mark, since the counters aren't in its scope.
std::string ReducerWriter::passMark(const Accumulator &Each, const Access &A) {
  const std::string &Mark = Marks.at(&Each), Counters = position(Each);
  if (Each.Method == Accumulator::Restart) {
    Text.pass(A, "culoom::Restart &", Mark, Mark);
    return ")";
  }
  const bool IsPassed = Text.pass(
      A, "culoom::MarkAt<" + std::to_string(Each.Position.size()) + ">", Mark,
      "culoom::markAt(" + Mark + Counters + ")");
  return IsPassed ? ")" : Counters + ")";
}

void ReducerWriter::markUpdate(const Accumulator &Each, const Access &Write) {
  const std::string Mark = Marks.at(&Each), Where = passMark(Each, Write);
  SourceRewriter &Own = Text.textOf(Write);
  if (Each.Method == Accumulator::LastValue)
    return Own.surround(Write.Writer->getSourceRange(),
                        "(" + Mark + "(true" + Where + ", ", ")");
  const Update *Form = Write.PartOf;
  if (Each.Method == Accumulator::Restart)
    return Own.surround(Form->Assignment->getSourceRange(), Mark + "(", Where);
  if (Form->Condition)
    return Own.surround(Form->Condition->getSourceRange(), Mark + "(", Where);

  const std::string Known = Write.IsDirect ? nameOf(Each, Each.Target[0]) : "";
  const bool Converts =
      Out.P.Rules.IsInTemplate ||
      !Out.R.Context->hasSameUnqualifiedType(
          Form->Candidate->IgnoreUnlessSpelledInSource()->getType(),
          Form->Target->getType());
  Own.replace(
      Form->Assignment->getSourceRange(), [=](const SourceRewriter &Inner) {
        const std::string Name =
            Known.empty() ? Inner.copy(Form->Target->getSourceRange()) : Known;
        // `std::max<int>(best, x)` converts before it compares.
        const std::string Candidate =
            (Converts ? "static_cast<culoom::Capture<decltype(" + Name + ")>>("
                      : "(") +
            Inner.copy(Form->Candidate->getSourceRange()) + ")";
        return Name + " = " + Mark + "(" + Candidate +
               (Form->Op == Update::Maximum ? " >" : " <") +
               (Form->LastWins ? "= " : " ") + Name + Where + " ? " +
               Candidate + " : " + Name;
      });
}

void ReducerWriter::mark(const Accumulator &Each) {
  if (Each.Method == Accumulator::Plain) {
    if (!wrapsByName(Each))
      wrapMentions(Each);
    return;
  }
  const Access &First = *Each.Target[0];
  const std::string Mark = Marks[&Each] = Out.Struct.fresh(
      (Each.membersOf(First).empty() ? Text.nameOf(&First)
                                     : First.Path.back()->getNameAsString()) +
      "_mark");
  if (Each.Method == Accumulator::Fold)
    return fold(Each, Mark);
  for (const Access *Write : distinctWrites(Each.Target))
    markUpdate(Each, *Write);
}

std::string
ReducerWriter::declareMarks(ArrayRef<Accumulator> Accumulators) const {
  std::string Result;
  for (const Accumulator &Each : Accumulators)
    if (Each.Method == Accumulator::Fold)
      Result += Folds.at(&Each);
    else if (Each.Method == Accumulator::Restart)
      Result += "culoom::Restart " + Marks.at(&Each) + ";\n";
    else if (Each.Method != Accumulator::Plain)
      Result += "culoom::Mark<" + std::to_string(Each.Position.size()) + "> " +
                Marks.at(&Each) + ";\n";
  return Result;
}

std::string ReducerWriter::ranking(const Update &Form) const {
  const bool IsMaximum = Form.Op == Update::Maximum;
  if (Form.Form != Update::ByIndex)
    return IsMaximum ? "culoom::Greater()" : "culoom::Less()";
  const std::string Left = Out.Struct.fresh("left"),
                    Right = Out.Struct.fresh("right");
  const auto Rank = [&](const std::string &Index) {
    SourceRewriter Ranked = Text.Plain;
    for (const Expr *Mention : Form.Mentions)
      Ranked.replace(Mention->getSourceRange(), Index);
    return Ranked.copy(Form.Rank->getSourceRange());
  };
  return "[&](auto " + Left + ", auto " + Right + ") { return " + Rank(Left) +
         (IsMaximum ? " > " : " < ") + Rank(Right) + "; }";
}

std::string ReducerWriter::reducer(const Accumulator &Each) const {
#define CULOOM_REDUCER(Name, Reducer) #Reducer,
  static constexpr const char *Functions[] = {
      CULOOM_REDUCTION_OPERATORS(CULOOM_REDUCER)};
#undef CULOOM_REDUCER
  std::string Variables = nameOf(Each, Each.Target[0]);
  for (const Access *Along : Each.Payload)
    Variables += ", " + nameOf(Each, Along);
  if (Each.Method == Accumulator::LastValue)
    return "culoom::lastOf(culoom::Unranked(), " + Marks.at(&Each) + ", " +
           Variables + ")";
  if (Each.Method == Accumulator::Fold)
    return (Each.Updates[0]->Commutes ? "culoom::commutingFoldOf("
                                      : "culoom::foldOf(") +
           Marks.at(&Each) + ", " + Variables + ")";
  const Update &Form = *Each.Updates[0];
  if (Each.Method == Accumulator::Plain)
    return "culoom::" + std::string(Functions[Form.Op]) + "(" + Variables + ")";
  return (Form.LastWins ? "culoom::lastOf(" : "culoom::firstOf(") +
         ranking(Form) + ", " + Marks.at(&Each) + ", " + Variables + ")";
}

std::string ReducerWriter::reducing(ArrayRef<Accumulator> Accumulators) const {
  return "culoom::reducing(" +
         listOf(Accumulators,
                [&](const Accumulator &Each) { return reducer(Each); }) +
         ")";
}

std::string ReducerWriter::captures(ArrayRef<Accumulator> Accumulators) const {
  std::string Head = "[&";
  for (const Accumulator &Each : Accumulators)
    if (Each.Method == Accumulator::Plain && wrapsByName(Each) &&
        Each.Updates[0]->Op <= Update::Product &&
        (Out.P.Rules.IsInTemplate ||
         Each.Target[0]->Type->isSignedIntegerType()))
      Head += ", &" + Text.nameOf(Each.Target[0]) + " = culoom::wrapping(" +
              Text.nameOf(Each.Target[0]) + ")";
  return Head + "]";
}
