//===- Assembler.cpp - One directive's text in its file -------------------===//

#include "Assembler.h"
#include "culoom/Basic/FileKind.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

using namespace clang;
using namespace culoom;

/// Each function of a header may be rewritten by another run, and its structs
/// share a scope with those of the including file. So their names end in a hash
/// of the function's signature.
static std::string headerTag(const FunctionDecl &Function) {
  const FunctionDecl *Written = &Function;
  for (const DeclContext *Scope = Written; Scope; Scope = Scope->getParent())
    if (const auto *Outer = dyn_cast<FunctionDecl>(Scope))
      Written = Outer;
  if (const FunctionDecl *Pattern = Written->getTemplateInstantiationPattern())
    Written = Pattern;
  const SourceManager &Sources = Function.getASTContext().getSourceManager();
  const SourceLocation Body =
      Sources.getFileLoc(Written->getBody()->getBeginLoc());
  if (kindOfFile(Sources.getFilename(Body)) != FileKind::Header)
    return "";
  const std::string Signature =
      Written->getQualifiedNameAsString() +
      Lexer::getSourceText(
          CharSourceRange::getCharRange(
              Sources.getFileLoc(Written->getOuterLocStart()), Body),
          Sources, Function.getLangOpts())
          .str();
  std::string Squeezed;
  llvm::copy_if(Signature, std::back_inserter(Squeezed),
                std::not_fn(llvm::isSpace));
  return "_" + llvm::utohexstr(llvm::xxh3_64bits(Squeezed) >> 40, true, 6);
}

std::string culoom::structStem(const FunctionDecl &Function) {
  std::string Base = "region";
  for (const DeclContext *Scope = &Function; !Scope->isFileContext();
       Scope = Scope->getParent())
    if (const auto *Named = dyn_cast<NamedDecl>(Scope);
        Named && Named->getIdentifier()) {
      Base = Named->getName().rtrim('_');
      break;
    }
  return Base + "_loop" + headerTag(Function);
}

static std::string structName(const FunctionDecl &Function,
                              NameAllocator &Names) {
  return Names.fresh(structStem(Function), [&](StringRef Name) {
    return isSpelledIn(Function.getASTContext().Idents, Name);
  });
}

bool culoom::canReplace(const Directive &D, std::vector<Message> &Messages) {
  const SourceManager &Sources =
      D.Sites[0].Function->getASTContext().getSourceManager();
  const auto [File, Offset] = Sources.getDecomposedLoc(D.Range.getBegin());
  const StringRef Before =
      Sources.getBufferData(File).take_front(Offset).rtrim();
  static const llvm::Regex LoopPragma(
      "^[ \t]*#[ \t]*pragma[ \t]+(acc|omp.*[ \t](for|simd|loop))");
  if (!LoopPragma.match(Before.substr(Before.rfind('\n') + 1)))
    return true;
  Messages.push_back({Diag::LoopPragmaFirst, D.Loc});
  return false;
}

static std::string anyOf(ArrayRef<std::string> Conditions) {
  std::vector<std::string> Distinct;
  for (const std::string &Each : Conditions)
    if (!Each.empty() && !llvm::is_contained(Distinct, Each))
      Distinct.push_back(Each);
  return Distinct.size() > 1 ? "(" + llvm::join(Distinct, ") || (") + ")"
                             : llvm::join(Distinct, "");
}

static std::string comparableText(const OutlinedRegion &Of) {
  return untagged(Of.Preamble + Of.Head + Of.Members + Of.Arguments +
                  Of.Prologue + Of.Call.Variable + Of.Call.Options +
                  Of.Call.After);
}

Assembler::Assembler(const FunctionDecl &Function, NameAllocator &Names)
    : Function(Function), Names(Names), FirstName(structName(Function, Names)) {
}

std::string Assembler::nextPrefix() const {
  return FirstName +
         (Variants.empty() ? "" : "_" + std::to_string(Variants.size() + 1));
}

bool Assembler::add(OutlinedRegion Instance) {
  const auto Same = llvm::find_if(Variants, [&](const Variant &Other) {
    return comparableText(Other.Text) == comparableText(Instance);
  });
  if (Same == Variants.end() &&
      llvm::is_contained(Instances, Instance.IsThisInstance))
    return false;
  SuitableTypes.push_back(Instance.HasSuitableTypes);
  Instances.push_back(Instance.IsThisInstance);
  if (Same == Variants.end()) {
    Variants.push_back({std::move(Instance), {Instances.back()}});
    return true;
  }
  Same->Instances.push_back(Instances.back());
  Same->Text.Head = mergeTags(Same->Text.Head, Instance.Head);
  Same->Text.Members = mergeTags(Same->Text.Members, Instance.Members);
  Same->Text.Results.merge(Instance.Results);
  return true;
}

AssembledRegion Assembler::assemble(const StructHome &Home, bool NeedsElse) {
  const std::string Ran = FirstName + "_ran", Verdict = FirstName + "_verdict";
  const bool Chooses = Variants.size() > 1;
  const std::string Proved = anyOf(Chooses ? Instances : SuitableTypes);
  NeedsElse |=
      Chooses || !Proved.empty() || !Variants[0].Text.Call.After.empty();
  std::string Definition, Call;
  bool UsesHostComplex = false;
  for (const Variant &Each : Variants) {
    const OutlinedRegion &Text = Each.Text;
    const std::string Name =
        &Each == Variants.data() ? FirstName : structName(Function, Names);
    UsesHostComplex |= Text.UsesHostComplex;
    const std::string Struct = Text.Head + "struct " + Name + " {\n" +
                               Text.Members + "\n" + Text.Results.member() +
                               "};\n";
    Definition += Text.Preamble + (Text.HasConcealedTypes
                                       ? "CULOOM_BEGIN_LOCAL_TYPES\n" + Struct +
                                             "CULOOM_END_LOCAL_TYPES\n"
                                       : Struct);
    const std::string Run =
        Text.Prologue + "if (" + Home.Qualifier + Name + Text.Arguments + " " +
        Text.Call.Variable + "; auto " +
        (NeedsElse ? Text.Call.Outcome + " = culoom::start(" + Text.Call.Name +
                         ", __FILE__, __LINE__" + Text.Call.Options + ")) {\n" +
                         Text.Call.After
                   : Text.Call.Fallback + " = culoom::tryGpu(" +
                         Text.Call.Name + Text.Call.Options + "))");
    Call += !Chooses ? Run
                     : "if constexpr (" + anyOf(Each.Instances) + ") {\n" +
                           Run + Ran + " = true;\n} else {\n" + Verdict +
                           ".adopt(" + Text.Call.Outcome + ");\n}\n}\n";
  }

  // A statement expression, since nvcc rejects `decltype(this->x)` in a lambda.
  if (Chooses)
    Call = "if (culoom::Verdict " + Verdict + "; __extension__({\nbool " + Ran +
           " = false;\n" + Call + Ran + ";\n})) {\n";
  if (!Proved.empty())
    Call +=
        "static_assert(" + Proved +
        ", \"the kernel was generated for other types: run culoom again\");\n";

  for (const NamespaceDecl *Each : llvm::reverse(Home.Namespaces))
    Definition = (Each->isInline() ? "inline namespace " : "namespace ") +
                 Each->getNameAsString() + " {\n" + Definition + "}\n";
  return {{Home.Before, Definition, UsesHostComplex},
          Variants[0].Text.Announcements,
          NeedsElse ? Call + "} else" : Call};
}
