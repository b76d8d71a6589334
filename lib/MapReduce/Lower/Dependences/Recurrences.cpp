//===- Recurrences.cpp - First-order linear recurrences -------------------===//
//
// A scan of linear functions, after Kogge and Stone. The user's statements
// stay, and get the previous value from the scan:
//
//   culoom::Linear<double> running{0, 0};
//   for (i = first; i < n; ++i) {
//     const double before = running.Offset;
//     factor = a, offset = a * (i == first ? y[i - 1] : 0) + x[i];
//     y[i] = a * (i == first ? y[i - 1] : before) + x[i];
//     running = culoom::then(running, {factor, offset});
//   }
//
// A product of floating-point factors may overflow where the loop's values
// don't. So without `regroup`, each factor must lie in [-1, 1].
//
//===----------------------------------------------------------------------===//

#include "Classify/Parallelism.h"
#include "Classify/Snapshots.h"
#include "Decompose/StatementText.h"
#include "Lower/Dependences/LinearForms.h"
#include "Lower/Dependences/SourceValues.h"
#include "Lower/Probe.h"
#include "Plan/Rematerialize.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace culoom;

namespace {

class RecurrenceWriter {
public:
  explicit RecurrenceWriter(const Candidate &C)
      : C(C), R(C.R), In(C.In), Whole(C.Nests.perfectNestAt(C.N)),
        Body(Whole.body()), Header(plainHeaderOf(C.N, C)), Text(In.Text) {}

  std::optional<Replacement> run();

private:
  bool findScalars();
  bool findElements();
  bool isOtherwiseParallel() const;
  bool write(const RunningValue &Value, const LinearForm &Form);
  bool checkFactors();
  std::string ifFirst(const Access &Read, const std::string &Otherwise) const {
    return "(" + Header->Counter + " == " + First + " ? " +
           In.copy(*Read.Source) + " : " + Otherwise + ")";
  }

  const Candidate &C;
  const Region &R;
  Lowering &In;
  const PerfectNest &Whole;
  const Node &Body;
  const std::optional<PlainHeader> Header;
  std::vector<RunningValue> Values;
  std::vector<LinearForm> Forms;
  /// The iterations from a write to the read of its element.
  Integer Distance = 1;
  std::string First;
  /// The user's body with its edits, and the statements for around the body and
  /// around the loop.
  SourceRewriter Text;
  std::string Start, End, Before, After;
  Replacement New;
};

} // namespace

/// Returns false if the nest carries a scalar that no local copy can replace.
bool RecurrenceWriter::findScalars() {
  for (const Variable &Var : R.Variables) {
    if (Var.IsArray || Var.InCall || !Var.Writes || isPrivateTo(Var, C.N) ||
        isCounted(&Var, Whole.Loops))
      continue;
    for (const AccessGroup &Group : groupsOf(accessesTo(R, Var, C.N))) {
      const auto IsCarried = [&](const Access *A) {
        return !A->IsWrite && A->AssignedSince < int(Body.Begin);
      };
      const auto IsReduction = [&](const Access *A) {
        return A->PartOf && A->PartOf->Op == Group[0]->PartOf->Op &&
               A->PartOf->Flaw.empty() && !A->PartOf->IsObserved;
      };
      if (!hasWrite(Group) || llvm::none_of(Group, IsCarried) ||
          (Group[0]->PartOf && llvm::all_of(Group, IsReduction)))
        continue;
      if (llvm::any_of(accessesTo(R, Var, C.N), [&](const Access *A) {
            return !A->IsDirect || !Body.contains(*A) ||
                   A->Path.size() != Group[0]->Path.size() || A->IsPartial;
          }))
        return false;
      Values.push_back({Group[0]});
    }
  }
  return true;
}

bool RecurrenceWriter::findElements() {
  if (Whole.Loops.size() > 1 || !Header)
    return true;
  for (const AccessGroup &Group :
       groupsOf(llvm::to_vector(llvm::make_pointer_range(R.accesses(Body))))) {
    const AccessGroup Writes = writesOf(Group);
    if (Writes.empty() || !Writes[0]->Var->IsArray ||
        isPrivateTo(*Writes[0]->Var, C.N))
      continue;
    RunningValue Own{Writes[0]};
    for (const Access &Read : R.accesses(Body)) {
      const Integer Back = Read.IsWrite || Read.Path != Own.Holder->Path
                               ? 0
                               : distanceOf(*Own.Holder, Read, C);
      if (Back <= 0)
        continue;
      if (!Read.IsDirect || Read.IsPartial || Read.Loops != Body.Loops ||
          (Back != Distance && !(Values.empty() && Own.Previous.empty())))
        return false;
      Distance = Back;
      Own.Previous.push_back(&Read);
    }
    if (Own.Previous.empty())
      continue;
    // An iteration that doesn't store the element passes on its old value, so
    // that must exist.
    if (!Own.Holder->IsDirect ||
        !isMovable(R, *Own.Holder->Source, C.N, {&C.N}) ||
        llvm::any_of(accessesIn(*Own.Holder->Source, Body, R),
                     [&](const Access *A) {
                       return !A->Var->IsArray && isWrittenIn(R, *A->Var, Body);
                     }) ||
        !(Own.Holder->Guard == Body.Guard ||
          C.Nests.Deps.whenAnyHappens(Writes, C.N, Body.Loops.back()) ==
              Poly(1)))
      return false;
    // The first iteration's read comes from memory.
    Own.Seed = [this](const Access &Read) { return ifFirst(Read, "0"); };
    Values.push_back(std::move(Own));
  }
  return true;
}

/// Whether the running values are all that the nest carries, besides reductions
/// that don't depend on them.
bool RecurrenceWriter::isOtherwiseParallel() const {
  Exemptions Exempt;
  for (const auto [Value, Form] : llvm::zip(Values, Forms)) {
    Exempt.Accesses.insert_range(Value.Previous);
    for (const Access *Write : Form.Tainted) {
      const Variable &Var = *Write->Var;
      if (Write->hasSameTarget(*Value.Holder) || isPrivateTo(Var, C.N))
        continue;
      if (llvm::any_of(Values,
                       [&](const RunningValue &Other) {
                         return Other.Holder->Var == &Var &&
                                Other.Holder->Path == Write->Path;
                       }) ||
          (!Var.IsArray &&
           (R.isLiveAfter(Var, C.N) ||
            llvm::any_of(accessesTo(R, Var, Body), [&](const Access *A) {
              return !A->IsWrite && A->AssignedSince < int(Body.Begin);
            }))))
        return false;
    }
  }
  std::vector<Check> Ignored;
  for (const Snapshot &Each :
       findSnapshots(C.Nests, C.N, /*OnlyLags=*/true, Ignored))
    Exempt.Accesses.insert_range(Each.Reads);
  Nest Same;
  for (const Node *N : Whole.Loops) {
    if (!N->Repeats->Continues.empty() ||
        findConflict(C.Nests, *N, C.N, Same, Exempt, Ignored))
      return false;
    Same.push_back(N);
  }
  return true;
}

bool RecurrenceWriter::write(const RunningValue &Value,
                             const LinearForm &Form) {
  const Access &Holder = *Value.Holder;
  const std::optional<std::string> Type =
      In.spell(Holder.Type.getUnqualifiedType());
  if (!Type)
    return false;
  const bool IsElement = !Value.Previous.empty();
  const std::string Pair = "culoom::Linear<" + Form.Number + ">",
                    Running = In.fresh(Holder.Var->Name + "_running"),
                    Step = In.fresh(Holder.Var->Name + "_step"),
                    Copy = In.fresh(Holder.Var->Name +
                                    (IsElement ? "_before" : "_now")),
                    Now = "static_cast<" + *Type + ">(" + Running + ".Offset)";
  Before +=
      Pair + " " + Running + "{0, " +
      (IsElement ? "0" : Form.Number + "(" + In.copy(*Holder.Source) + ")") +
      "};\n";
  if (!IsElement)
    After += In.copy(*Holder.Source) + " = " + Now + ";\n";
  if (!Form.IsUnobserved)
    Start += (IsElement ? "const " : "[[maybe_unused]] ") + *Type + " " + Copy +
             " = " + Now + ";\n";
  Start += Form.Declarations;
  End += "const " + Pair + " " + Step + "{" + Form.Factor + ", " + Form.Offset +
         "};\n" + Running + " = culoom::then(" + Running + ", " + Step + ");\n";
  New.Reduced.push_back(Running);

  for (const Access *Read : Value.Previous)
    Text.replace(Read->Source->getSourceRange(), ifFirst(*Read, Copy));
  llvm::SmallPtrSet<const Expr *, 8> Renamed;
  for (const Access &A : R.accesses(Body))
    if (!IsElement && A.hasSameTarget(Holder) &&
        Renamed.insert(A.Source).second)
      Text.replace(A.Source->getSourceRange(), Copy);
  for (const auto &[S, Shadow] : Form.Shadows)
    if (isa<DeclStmt>(S))
      Text.surround(S->getSourceRange(), Shadow, "");
    else
      replaceStatement(*S, In.Context, Text,
                       [S, Shadow, &Form,
                        &Context = In.Context](const SourceRewriter &Inner) {
                         return "{\n" + Shadow +
                                (Form.IsUnobserved
                                     ? ""
                                     : copyStatements(*S, Context, Inner)) +
                                "}";
                       });
  return true;
}

/// Returns false if a floating-point factor can't be tested before the scan.
bool RecurrenceWriter::checkFactors() {
  std::vector<std::string> Tests;
  bool Varies = false;
  for (const auto [Value, Form] : llvm::zip(Values, Forms)) {
    const bool IsRepeatable = llvm::all_of(Whole.Loops, [](const Node *N) {
      return (N->Repeats->First || !isa<ForStmt>(N->Source)) &&
             N->Repeats->Inductions.empty();
    });
    if (!Form.Factors || (Form.Varies && !IsRepeatable)) {
      In.Messages.push_back({Diag::UnknownFactor,
                             Value.Holder->Loc,
                             {Value.Holder->Var->Spelling}});
      return false;
    }
    for (const std::string &Each : *Form.Factors)
      Tests.push_back(Each + " >= -1 && " + Each + " <= 1");
    Varies |= Form.Varies;
    if (!Form.Factors->empty())
      New.Otherwise = "a factor of " + Value.Holder->Var->Spelling +
                      " lies outside [-1, 1]";
  }
  if (Tests.empty())
    return true;
  New.Requires = llvm::join(Tests, " && ");
  if (Varies) {
    const std::string Damped = In.fresh("is_damped");
    New.Before =
        "bool " + Damped + " = true;\n" +
        C.withBody(*Whole.Loops.back(), Damped + " &= " + New.Requires + ";\n");
    New.Requires = Damped;
  }
  return true;
}

std::optional<Replacement> RecurrenceWriter::run() {
  if (C.Nests.Rules.IsOrdered || C.Nests.loopAt(C.N).Unlaunchable ||
      !findScalars() || !findElements() || Values.empty() ||
      Distance > FewChains)
    return std::nullopt;
  if (Header)
    First = In.fresh(Header->Counter + "_first");
  for (const RunningValue &Each : Values) {
    std::optional<LinearForm> Form = linearFormOf(C, Body, Each);
    if (!Form)
      return std::nullopt;
    Forms.push_back(std::move(*Form));
  }
  const std::optional<std::string> Chain =
      Distance > 1 ? chainHeader(C, Distance, First) : std::nullopt;
  if ((Distance > 1 && !Chain) || !isOtherwiseParallel() ||
      (!In.D.find(Clause::Regroup) && !checkFactors()))
    return std::nullopt;
  allowUnused(*Body.Source, Text);
  for (const auto [Value, Form] : llvm::zip(Values, Forms))
    if (!write(Value, Form))
      return std::nullopt;

  // The user's declarations must not hide a name from the statements around
  // them.
  const std::string Statements =
      Start + "{\n" + copyStatements(*Body.Source, In.Context, Text) + "}\n" +
      End;
  const auto DeclareFirst = [&](Integer Skipped) {
    return Values.back().Previous.empty()
               ? ""
               : "const " + Header->Type + " " + First + " = " + Header->First +
                     (Skipped ? " + " + printInteger(Skipped * Header->Step)
                              : "") +
                     ";\n";
  };
  New.Statements = pinDistances(C);
  if (!Chain)
    New.Statements += DeclareFirst(0) + Before +
                      C.withBody(*Whole.Loops.back(), Statements) + After;
  for (Integer Each = 0; Chain && Each < Distance; ++Each)
    New.Statements += "{\n" + DeclareFirst(Each) + Before + *Chain + " {\n" +
                      Statements + "}\n}\n";
  return New;
}

std::optional<Replacement> culoom::scanRecurrences(const Candidate &C) {
  return RecurrenceWriter(C).run();
}
