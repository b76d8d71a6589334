//===- Results.cpp - What CULOOM_VERIFY compares --------------------------===//

#include "Results.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"

using namespace clang;
using namespace culoom;

static std::string membersOf(QualType Type, const std::string &Value) {
  std::string Text;
  for (const auto &[Path, Offset] : innermostMembers(Type))
    Text += "\n.member(" + culoom::quoted(Path) + ", [](auto &" + Value +
            ") { return culoom::Member<decltype(" + Value + Path + ")>{&" +
            Value + Path + "}; })";
  return Text;
}

static QualType elementOf(const Variable &Var, const ASTContext &Context) {
  if (!Var.IsArray)
    return Var.Type.getNonReferenceType();
  const QualType Type = Var.Type.getNonReferenceType();
  return Context.getBaseElementType(!Var.Element.isNull() ? Var.Element
                                    : Type->isPointerType()
                                        ? Type->getPointeeType()
                                        : Type);
}

ResultsWriter::ResultsWriter(const Emitter &Out, const RoundingTaint &Taint)
    : Name(Out.Struct.fresh("results")), Precision(Taint.Precision) {
  const std::string Value = Out.Struct.fresh("value");
  const auto Add = [&](const Variable &Var, const std::string &Head) {
    Results.push_back({Head + Var.Name,
                       membersOf(elementOf(Var, *Out.R.Context), Value),
                       Taint.Folded.contains(&Var) ? ".folded()" : "",
                       Taint.Tolerances.lookup(&Var)});
  };
  for (const ArrayUse &Use : Out.P.Data.Arrays) {
    const std::string Spelling = Out.R.Sealed.unsealed(Use.Var->Spelling);
    if (Use.writesRows())
      WhyUnverifiable = "it writes rows of " + Spelling;
    else if (Use.Rows && !Use.IsOnDevice)
      WhyUnverifiable = "it reads rows of " + Spelling;
    else if (Use.isWritten() && Use.Touched.Unbounded)
      WhyUnverifiable = Spelling + " has no bounds; add an extent";
    else if (Use.isWritten())
      Add(*Use.Var, ".array(");
    if (Taint.Terms.contains(Use.Var))
      Terms.push_back(Use.Var->Name);
  }
  if (Out.R.IsSearch)
    WhyUnverifiable = "it is a search";
  for (const Variable &Var : Out.R.Variables)
    if (Var.IsLiveOut)
      Add(Var, ".scalar(" + Out.quoted(Var.Spelling) + ", ");
}

void ResultsWriter::merge(const ResultsWriter &Other) {
  for (auto [Own, Theirs] : llvm::zip(Results, Other.Results)) {
    Own.Allowed = std::max(Own.Allowed, Theirs.Allowed);
    if (Own.Members != Theirs.Members)
      Own.Members.clear();
  }
  for (const std::string &Each : Other.Terms)
    if (!llvm::is_contained(Terms, Each))
      Terms.push_back(Each);
  if (Other.Precision && (!Precision || Other.Precision < Precision))
    Precision = Other.Precision;
}

std::string ResultsWriter::member() const {
  static constexpr const char *Tolerances[] = {
      "", ", culoom::Rounded", ", culoom::Regrouped", ", culoom::Steered"};
  std::string Text;
  for (const Result &Each : Results)
    Text += Name + Each.Head + Tolerances[int(Each.Allowed)] + ")" +
            Each.Members + Each.Folded + ";\n";
  if (!Terms.empty())
    Text =
        (Results.size() == 1 ? Text.substr(0, Text.size() - 2) : Text + Name) +
        ".terms(" + llvm::join(Terms, ", ") + ");\n";
  if (Precision)
    Text += Name + ".precision(" + std::to_string(Precision) + ");\n";
  for (const std::string &Each : Watched)
    Text += Name + ".watch(" + Each + ");\n";
  if (!WhyUnverifiable.empty())
    Text += Name + ".unverifiable(" + culoom::quoted(WhyUnverifiable) + ");\n";
  return "void describeResults(culoom::Results &" + (Text.empty() ? "" : Name) +
         ") {\n" + Text + "}\n";
}
