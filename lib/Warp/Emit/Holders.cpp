//===- Holders.cpp - Copies of the classes that hold an array -------------===//
//
// The copy is a partial specialization for the original, so that it has the
// same template parameters, however an object's type is spelled:
//
//   Exchange(room[w]).flip(x)
//       ->  holder<Exchange_for_kernel, Exchange>(placeOf(room[w])).flip(x)
//
//   template <class Store> struct Exchange_for_kernel<Exchange, Store> {
//     Ref<Room, Store> room; ...
//
//===----------------------------------------------------------------------===//

#include "culoom/Syntax/Holders.h"
#include "Emit/Emitter.h"
#include "culoom/Basic/Text.h"
#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Edit/Provenance.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ParentMapContext.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

static const CXXRecordDecl &writtenClass(const HolderClass &Class) {
  return *cast<CXXMethodDecl>(writtenAs(*Class.Constructor)).getParent();
}

static std::string placeOf(const Expr &E, const SourceRewriter &Text) {
  return "culoom::regs::placeOf(" + Text.copy(E.getSourceRange()) + ")";
}

void Emitter::editObjects(HolderClass &Class) {
  Class.Name = P.name(writtenClass(Class).getNameAsString() + "_for_" +
                      P.Owners[0]->getNameAsString());
  for (const auto &[Made, Var] : llvm::make_second_range(Class.Objects)) {
    const auto *Cast =
        P.Context->getParents(*Made)[0].get<CXXFunctionalCastExpr>();
    const auto *Temporary = dyn_cast<CXXTemporaryObjectExpr>(Made);
    const TypeSourceInfo *Type = Cast        ? Cast->getTypeInfoAsWritten()
                                 : Temporary ? Temporary->getTypeSourceInfo()
                                             : Var->getTypeSourceInfo();
    const std::string Head =
        Var ? "auto " + Var->getNameAsString() + " = " : "";
    // A declaration's range lacks the closing parenthesis in a template.
    const SourceRange Whole =
        Var ? SourceRange(Var->getBeginLoc(),
                          std::max(Var->getEndLoc(), Made->getEndLoc()))
            : (Cast ? static_cast<const Expr *>(Cast) : Made)->getSourceRange();
    Text.replace(Whole, [&Class, Made, Head,
                         Spelled = Type->getTypeLoc().getSourceRange()](
                            const SourceRewriter &Now) {
      std::vector<std::string> Arguments;
      for (const auto [Index, Each] : llvm::enumerate(Made->arguments()))
        if (!isa<CXXDefaultArgExpr>(Each))
          Arguments.push_back(Index == Class.Parameter
                                  ? placeOf(*Each, Now)
                                  : Now.copy(Each->getSourceRange()));
      return Head + "culoom::regs::holder<" + Class.Name + ", " +
             Now.copy(Spelled) + ">(" + llvm::join(Arguments, ", ") + ")";
    });
  }
}

std::string Emitter::copyOf(const HolderClass &Class) {
  const CXXRecordDecl &Written = writtenClass(Class);
  const std::string Store = P.name("Store");
  const SourceRewriter Unedited = Text;
  SourceRewriter Own = Text;
  for (const FunctionDecl *Each : llvm::make_second_range(Class.Methods))
    Own.replace(
        Each->getBody()->getSourceRange(),
        body(*Each, "using " + P.LanesName + " = typename " + Store + "::Team;",
             Scope.usingDirectives(Written)));
  for (const Decl *Each : Written.decls())
    if (const auto *Constructor =
            dyn_cast_or_null<CXXConstructorDecl>(Each->getAsFunction());
        Constructor && !Constructor->isImplicit()) {
      const bool IsUsed = Constructor->getLocation() ==
                          writtenAs(*Class.Constructor).getLocation();
      // The others could not set the member.
      Own.replace(IsUsed ? SourceRange(Constructor->getLocation())
                         : Each->getSourceRange(),
                  IsUsed ? Class.Name : "");
    }

  const auto Retype = [&](const DeclaratorDecl &Declared) {
    const QualType Type = Declared.getType();
    const QualType Target =
        Type->isPointerOrReferenceType() ? Type->getPointeeType() : Type;
    Own.replace(
        {Declared.getBeginLoc(),
         Declared.DeclaratorDecl::getSourceRange().getEnd()},
        llvm::formatv("culoom::regs::{0}<std::remove_cv_t<{1}>, {2}> {3}",
                      Type->isPointerType() ? "Pointer" : "Ref",
                      Target.getAsString(P.Context->getPrintingPolicy()), Store,
                      tagFor(Declared.getLocation()) + Declared.getName().str())
            .str());
  };
  Retype(*writtenAs(*Class.Constructor).getParamDecl(Class.Parameter));
  Retype(**std::next(Written.field_begin(),
                     Class.Binding->getMember()->getFieldIndex()));
  const Expr &Init = *Class.Binding->getInit();
  Own.replace(Init.getSourceRange(),
              placeOf(*withoutSelfCast(&Init), Unedited));

  std::vector<std::string> Parameters, Arguments;
  if (const ClassTemplateDecl *Template = Written.getDescribedClassTemplate())
    for (const NamedDecl *Each : *Template->getTemplateParameters()) {
      Parameters.push_back(
          Unedited.copy({Each->getBeginLoc(), Each->getLocation()}));
      Arguments.push_back(Each->getNameAsString() +
                          (Each->isParameterPack() ? "..." : ""));
    }
  Parameters.push_back("class " + Store);
  std::string Original = "::" + Written.getQualifiedNameAsString();
  Original = replaceAll(Original, "(anonymous namespace)::", "");
  if (!Arguments.empty())
    Original += "<" + llvm::join(Arguments, ", ") + ">";
  const std::string Bases =
      Written.getNumBases()
          ? " : " + Unedited.copy({Written.bases_begin()->getBeginLoc(),
                                   std::prev(Written.bases_end())->getEndLoc()})
          : "";
  return llvm::formatv(
      "// {0}, for an array in registers.\ntemplate <class, class> {1} "
      "{2};\ntemplate <{3}>\n{1} {2}<{4}, {5}>{6} {7};\n\n",
      Written.getName(), Written.getKindName(), Class.Name,
      llvm::join(Parameters, ", "), Original, Store, Bases,
      Own.copy(Written.getBraceRange()));
}
