//===- EmitKernel.cpp - The text of a kernel ------------------------------===//
//
// The user's statements stay as they are, but for the elements that move into
// registers and for a note of where each candidate of a maximum was taken.
//
//===----------------------------------------------------------------------===//

#include "Emit.h"
#include "culoom/Analysis/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;
using namespace culoom;

unsigned culoom::partBytes(const Region &R, const Kernel &K) {
  // Rounded up, so that instantiations with different scalars agree.
  const auto SizeOf = [&](const Access *A) {
    const QualType Type = A->Var->IsArray ? A->Type : A->Var->Type;
    return Type->isScalarType()
               ? 8
               : 8 + llvm::alignTo(R.Context->getTypeSize(Type) / 8, 16);
  };
  const auto Total = [&](ArrayRef<Accumulator> Accumulators) {
    size_t Bytes = 0;
    for (const Accumulator &Each : Accumulators) {
      Bytes += SizeOf(Each.Target[0]);
      for (const Access *Along : Each.Payload)
        Bytes += SizeOf(Along);
      if (Each.Method != Accumulator::Plain)
        Bytes += 8 + 8 * Each.Position.size();
    }
    return Bytes;
  };
  size_t Most = Total(K.Totals);
  for (const SharedLoop &Each : K.Shared)
    Most = std::max(Most, Total(Each.Accumulators));
  return Most;
}

namespace {

class KernelWriter {
public:
  KernelWriter(const Emitter &Out, const Kernel &K)
      : Out(Out), K(K), Plain(Out.Struct.deviceText()), Text(Plain) {}

  std::string write() {
    if (K.Chain.empty()) {
      Out.assignFields(Text);
      return Text.copyStatement(*K.Source->Source);
    }
    for (const Cell &Each : llvm::concat<const Cell>(K.TotalCells, K.Cells))
      keep(Each.Accesses, "kept");
    for (const SharedLoop &Shared : K.Shared) {
      for (const Stream &Each : Shared.Streams)
        keep(Each.Accesses, Shared.Loops.back()->Repeats->Counter->Name);
      dissolve(Shared.Loops);
    }
    dissolve(K.Outputs);
    Steps = Out.stepping(K.Chain, Plain, *K.Source);
    for (const Accumulator &Each : K.Totals)
      mark(Each);
    for (const SharedLoop &Shared : K.Shared)
      for (const Accumulator &Each : Shared.Accumulators)
        mark(Each);

    if (K.Outputs.empty())
      return Steps.Before + output();
    return Steps.Before + loads(K.TotalCells) + marks(K.Totals) + Out.Team +
           ".outputs(" + Out.nest(K.Outputs, Plain, *K.Source) + ", " +
           reducing(K.Totals) + ", " + lambdaHead(K.Totals) + "(" +
           counters(K.Outputs) + ") {\n" + output() + "});\n" +
           stores(K.TotalCells, /*IsLeader=*/false);
  }

private:
  /// Gives a slot a variable of its own.
  void keep(const Slot &Accesses, const std::string &Suffix) {
    const std::string Name =
        Out.Struct.fresh(Accesses[0]->Var->Name + "_" + Suffix);
    llvm::SmallPtrSet<const Expr *, 8> Done;
    for (const Access *A : Accesses) {
      Names[A] = Name;
      if (Done.insert(A->Source).second)
        Text.replace(A->Source->getSourceRange(), Name);
    }
  }

  std::string nameOf(const Access *A) const {
    return A->Var->IsArray ? Names.at(A) : A->Var->Name;
  }

  /// A loop's body becomes a lambda, and what its header declares goes away.
  void dissolve(const Nest &Loops) {
    for (const Node *N : Loops) {
      for (const Access &A : Out.R.accesses(*N->Repeats))
        if (A.Source && A.IsDirect && A.Var != N->Repeats->Counter &&
            initializerOf(*A.Var) && A.Var->DeclaredAt >= N->Begin &&
            A.Var->DeclaredAt < N->Repeats->Begin)
          Text.replace(
              A.Source->getSourceRange(),
              Out.inlined(Plain, *K.Source).copy(A.Source->getSourceRange()));
    }
  }

  void returnForContinue(const Loop &L) {
    for (const Stmt *Each : L.Continues)
      Text.replace(Each->getSourceRange(), "return");
  }

  std::string position(const Accumulator &Each) const {
    return listOf(
        Each.Position,
        [](const Node *N) {
          return (N->Repeats->countsDown() ? ", ~" : ", ") +
                 N->Repeats->Counter->Name;
        },
        "");
  }

  /// The operation becomes a function, which is also what combines the threads'
  /// results.
  void fold(const Accumulator &Each, const std::string &Mark) {
    const Update &Form = *Each.Updates[0];
    const std::string Left = Out.Struct.fresh("left"),
                      Right = Out.Struct.fresh("right"),
                      Name = nameOf(Each.Target[0]);
    Excerpt Operation = Plain;
    for (const Expr *Mention : Form.Mentions)
      Operation.replace(Mention->getSourceRange(), Left);
    Operation.replace(Form.Candidate->getSourceRange(), Right);
    Folds[&Each] = "auto " + Mark + " = culoom::foldWith([&](auto " + Left +
                   ", auto " + Right + ") {\n" +
                   Operation.copyStatement(*Form.Assignment) + "\nreturn " +
                   Left + ";\n});\n";
    for (const Update *Own : Each.Updates)
      Text.replace(Own->Assignment->getSourceRange(),
                   [=](const Excerpt &Inner) {
                     return Mark + "(" + Name + ", " +
                            Inner.copy(Own->Candidate->getSourceRange()) + ")";
                   });
  }

  /// Makes the updates record when they take effect.
  void mark(const Accumulator &Each) {
    if (Each.Method == Accumulator::Plain)
      return;
    const std::string Mark = Marks[&Each] =
        Out.Struct.fresh(nameOf(Each.Target[0]) + "_mark");
    const std::string Where = position(Each) + ")";
    if (Each.Method == Accumulator::Fold)
      return fold(Each, Mark);
    if (Each.Method == Accumulator::LastValue) {
      for (const Access *A : Each.Target)
        if (A->IsWrite)
          Text.surround(A->Writer->getSourceRange(),
                        "(" + Mark + "(true" + Where + ", ", ")");
      return;
    }
    for (const Update *Form : Each.Updates) {
      if (Each.Method == Accumulator::Restart) {
        Text.surround(Form->Assignment->getSourceRange(), Mark + "(", ")");
      } else if (Form->Condition) {
        Text.surround(Form->Condition->getSourceRange(), Mark + "(", Where);
      } else {
        const std::string Name = nameOf(Each.Target[0]);
        Text.replace(
            Form->Assignment->getSourceRange(), [=](const Excerpt &Inner) {
              const std::string Candidate =
                  "(" + Inner.copy(Form->Candidate->getSourceRange()) + ")";
              return Name + " = " + Mark + "(" + Candidate +
                     (Form->Op == Update::Maximum ? " >" : " <") +
                     (Form->LastWins ? "= " : " ") + Name + Where + " ? " +
                     Candidate + " : " + Name;
            });
      }
    }
  }

  std::string marks(ArrayRef<Accumulator> Accumulators) const {
    std::string Result;
    for (const Accumulator &Each : Accumulators)
      if (Each.Method == Accumulator::Fold)
        Result += Folds.at(&Each);
      else if (Each.Method == Accumulator::Restart)
        Result += "culoom::Restart " + Marks.at(&Each) + ";\n";
      else if (Each.Method != Accumulator::Plain)
        Result += "culoom::Mark<" + std::to_string(Each.Position.size()) +
                  "> " + Marks.at(&Each) + ";\n";
    return Result;
  }

  std::string ranking(const Update &Form) const {
    const bool IsMaximum = Form.Op == Update::Maximum;
    if (Form.Form != Update::ByIndex)
      return IsMaximum ? "culoom::Greater()" : "culoom::Less()";
    const std::string Left = Out.Struct.fresh("left"),
                      Right = Out.Struct.fresh("right");
    const auto Rank = [&](const std::string &Index) {
      Excerpt Ranked = Plain;
      for (const Expr *Mention : Form.Mentions)
        Ranked.replace(Mention->getSourceRange(), Index);
      return Ranked.copy(Form.Rank->getSourceRange());
    };
    return "[&](auto " + Left + ", auto " + Right + ") { return " + Rank(Left) +
           (IsMaximum ? " > " : " < ") + Rank(Right) + "; }";
  }

  std::string reducer(const Accumulator &Each) const {
    static constexpr const char *Functions[] = {
        "sumOf", "productOf", "andOf",     "orOf",     "xorOf",
        "allOf", "anyOf",     "minimumOf", "maximumOf"};
    std::string Variables = nameOf(Each.Target[0]);
    for (const Access *Along : Each.Payload)
      Variables += ", " + nameOf(Along);
    if (Each.Method == Accumulator::LastValue)
      return "culoom::lastOf(culoom::Unranked(), " + Marks.at(&Each) + ", " +
             Variables + ")";
    if (Each.Method == Accumulator::Fold)
      return "culoom::foldOf(" + Marks.at(&Each) + ", " + Variables + ")";
    const Update &Form = *Each.Updates[0];
    if (Each.Method == Accumulator::Plain)
      return "culoom::" + std::string(Functions[Form.Op]) + "(" + Variables +
             ")";
    return (Form.LastWins ? "culoom::lastOf(" : "culoom::firstOf(") +
           ranking(Form) + ", " + Marks.at(&Each) + ", " + Variables + ")";
  }

  std::string reducing(ArrayRef<Accumulator> Accumulators) const {
    return "culoom::reducing(" +
           listOf(Accumulators,
                  [&](const Accumulator &Each) { return reducer(Each); }) +
           ")";
  }

  std::string lambdaHead(ArrayRef<Accumulator> Accumulators) const {
    std::string Head = "[&";
    for (const Accumulator &Each : Accumulators)
      if (Each.Method == Accumulator::Plain &&
          Each.Updates[0]->Op <= Update::Product &&
          (Out.IsInTemplate || Each.Target[0]->Type->isSignedIntegerType()))
        Head += ", &" + nameOf(Each.Target[0]) + " = culoom::wrapping(" +
                nameOf(Each.Target[0]) + ")";
    return Head + "]";
  }

  std::string counters(const Nest &Loops) const {
    return listOf(Loops, [&](const Node *N) {
      const Variable &Counter = *N->Repeats->Counter;
      return "[[maybe_unused]] " +
             Out.Struct.spell(Counter.Type).value_or("auto") + " " +
             Counter.Name;
    });
  }

  std::string element(const Slot &Accesses, const Node &Scope) const {
    return Out.inlined(Plain, Scope)
        .copy(Accesses[0]->Source->getSourceRange());
  }

  std::string loads(ArrayRef<Cell> Cells) const {
    return listOf(
        Cells,
        [&](const Cell &Each) {
          const std::string Element = element(Each.Accesses, *K.Source);
          return "auto " + nameOf(Each.Accesses[0]) + " = " +
                 (Each.IsTouched == 1
                      ? Element
                      : "culoom::loadIf(" +
                            printCondition(Each.IsTouched, Out.Int) + ", &" +
                            Element + ")") +
                 ";\n";
        },
        "");
  }

  std::string leaveToLeader() const {
    return "if (!" + Out.Team + ".leader())\nreturn;\n";
  }

  std::string stores(ArrayRef<Cell> Cells, bool IsLeader) const {
    std::string Result = Cells.empty() || IsLeader ? "" : leaveToLeader();
    for (const Cell &Each : Cells) {
      if (Each.IsWritten != 1)
        Result += "if (" + printCondition(Each.IsWritten, Out.Int) + ")\n";
      Result += element(Each.Accesses, *K.Source) + " = " +
                nameOf(Each.Accesses[0]) + ";\n";
    }
    return Result;
  }

  std::string statements(ArrayRef<const Node *> Nodes) const {
    return listOf(
        Nodes,
        [&](const Node *N) {
          // An element that only a stream's address needed is now unused.
          return (isa<DeclStmt>(N->Source) ? "[[maybe_unused]] " : "") +
                 Text.copyStatement(*N->Source) + "\n";
        },
        "");
  }

  /// Keeps the braces if what comes before may have the same names.
  std::string body(const Node &Body, bool KeepsBraces) const {
    if (KeepsBraces)
      return Text.copyStatement(*Body.Source) + "\n";
    return Text.copyBody(*Body.Source);
  }

  std::string stream(const SharedLoop &Shared, const Stream &Each) const {
    static constexpr const char *Layouts[] = {"", "<culoom::Along>",
                                              "<culoom::Across>"};
    return std::string(!Each.Writes ? ", culoom::reading"
                       : Each.Reads ? ", culoom::updating"
                                    : ", culoom::writing") +
           Layouts[Each.Runs] + "([&](" + counters(Shared.Loops) +
           ") { return &" + element(Each.Accesses, *Shared.Source) + "; })";
  }

  /// Declares the variable of a range-based loop.
  std::string opening(const Node &N) const {
    return N.Repeats->Opening.empty()
               ? ""
               : "[[maybe_unused]] " + assemble(N.Repeats->Opening, Plain) +
                     ";\n";
  }

  static SourceRange headerOf(const Stmt &S) {
    const auto *For = dyn_cast<ForStmt>(&S);
    return {S.getBeginLoc(), For ? For->getRParenLoc()
                                 : cast<CXXForRangeStmt>(S).getRParenLoc()};
  }

  /// Without the final semicolon.
  std::string sharedLoop(const SharedLoop &Shared) const {
    std::string Parameters = counters(Shared.Loops), Streams;
    for (const Stream &Each : Shared.Streams) {
      Parameters += (Each.Writes ? ", auto &" : ", const auto &") +
                    nameOf(Each.Accesses[0]);
      Streams += stream(Shared, Each);
    }
    const Emitter::Stepping Own =
        K.Body ? Out.stepping(Shared.Whole, Text, *Shared.Source)
               : Emitter::Stepping{"", Steps.Inside, ""};
    const std::string Opening =
        Own.Inside +
        (llvm::is_contained(Shared.Loops, Shared.Whole.back())
             ? opening(*Shared.Whole.back())
             : "") +
        statements(Shared.Prelude);
    std::string Body = Opening + body(*Shared.Body, !Opening.empty());
    if (!Own.Inside.empty() && !Shared.Inner.empty())
      Body = "{\n" + Body + "}\n";
    for (const Node *N : llvm::reverse(Shared.Inner)) {
      Excerpt Header = Plain;
      for (const Node *Each : Shared.Prelude)
        Header = Out.inlined(Header, *Each, N->Repeats->Begin);
      Body = Header.copy(headerOf(*N->Source)) + " {\n" + Body + "}\n";
    }
    const std::string Call = marks(Shared.Accumulators) + Out.Team + ".loop(" +
                             Out.nest(Shared.Loops, Text, *Shared.Source) +
                             ", " + reducing(Shared.Accumulators) + ", " +
                             lambdaHead(Shared.Accumulators) + "(" +
                             Parameters + ") {\n" + Body + "}" + Streams + ")";
    return Own.Inside.empty() || !K.Body
               ? Call
               : Own.Before + Call +
                     (Own.After.empty()
                          ? ""
                          : ";\n" + Own.After.substr(0, Own.After.size() - 2));
  }

  /// What a team does for one output.
  std::string output() {
    for (const SharedLoop &Shared : K.Shared) {
      if (Shared.Inner.empty())
        returnForContinue(*Shared.Body->Loops.back());
      if (!Shared.Streams.empty())
        allowUnused(*Shared.Body);
    }
    if (!K.Body)
      return statements(K.Prelude) + loads(K.Cells) + sharedLoop(K.Shared[0]) +
             ";\n" + stores(K.Cells, /*IsLeader=*/false);

    returnForContinue(*K.Body->Loops.back());
    const SharedLoop *Next = K.Shared.data();
    bool IsLeader = false;
    for (const Segment &Part : K.Segments) {
      const Stmt &Source = *Part.Source->Source;
      const bool IsEpilogue = Part.Source > K.Shared.back().Source;
      std::string Before;
      if (IsEpilogue && IsLeader)
        continue;
      if (llvm::any_of(K.Segments, [&](const Segment &Other) {
            return Other.NeedsSync &&
                   (&Other == &Part || (IsEpilogue && &Other > &Part));
          }))
        Before = Out.Team + ".sync();\n";
      if (IsEpilogue)
        Before += leaveToLeader();
      else if (Part.RunBy == Segment::Leader)
        Before += "if (" + Out.Team + ".leader())\n";
      IsLeader = IsEpilogue;
      if (Part.RunBy == Segment::Team)
        Text.replace(Source.getSourceRange(),
                     Before + sharedLoop(*Next++) +
                         (needsSemicolon(Source) ? "" : ";"));
      else
        Text.surround(Source.getSourceRange(), Before, "");
    }
    const std::string Opening =
        Steps.Inside + opening(*K.Chain.back()) + statements(K.Prelude);
    return Opening + loads(K.Cells) + body(*K.Body, !Opening.empty()) +
           stores(K.Cells, IsLeader);
  }

  /// A variable that only went into a stream's address is now unused.
  void allowUnused(const Node &Body) {
    for (const Node &Each : Body.statements())
      if (isa<DeclStmt>(Each.Source) &&
          llvm::any_of(Out.R.accesses(Each), [&](const Access &Made) {
            return !Made.Source && isOnlyInAddresses(*Made.Var);
          }))
        Text.surround(Each.Source->getSourceRange(), "[[maybe_unused]] ", "");
  }

  bool isOnlyInAddresses(const Variable &Var) const {
    return llvm::all_of(Out.R.accesses(*K.Source), [&](const Access &A) {
      return A.Var != &Var || !A.Source ||
             llvm::any_of(
                 llvm::make_first_range(Names), [&](const Access *Kept) {
                   return anySubStmt(*Kept->Source, [&](const Stmt &Part) {
                     return &Part == A.Source;
                   });
                 });
    });
  }

  const Emitter &Out;
  const Kernel &K;
  /// The text without, and with, this kernel's edits.
  const Excerpt &Plain;
  Excerpt Text;
  llvm::DenseMap<const Access *, std::string> Names;
  llvm::DenseMap<const Accumulator *, std::string> Marks, Folds;
  Emitter::Stepping Steps;
};

} // namespace

std::string culoom::emitKernel(const Emitter &Out, const Kernel &K) {
  return KernelWriter(Out, K).write();
}
