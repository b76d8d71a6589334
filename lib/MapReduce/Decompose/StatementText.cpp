//===- StatementText.cpp - Edits to a copy of a region --------------------===//

#include "Decompose/StatementText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace culoom;

std::optional<SourceRange>
culoom::rangeWithSemicolon(const Stmt &S, const ASTContext &Context) {
  if (!needsSemicolon(S))
    return S.getSourceRange();
  const std::optional<Token> Next = Lexer::findNextToken(
      S.getEndLoc(), Context.getSourceManager(), Context.getLangOpts());
  if (!Next || Next->isNot(tok::semi))
    return std::nullopt;
  return SourceRange(S.getBeginLoc(), Next->getLocation());
}

void culoom::replaceStatement(const Stmt &S, const ASTContext &Context,
                              SourceRewriter &Text,
                              SourceRewriter::Writer Write) {
  if (const std::optional<SourceRange> Whole = rangeWithSemicolon(S, Context))
    return Text.replace(*Whole, std::move(Write));
  // The old semicolon stays, so the block is made to need one.
  Text.replace(S.getSourceRange(), [Write](const SourceRewriter &Inner) {
    return "if (true) " + Write(Inner) + " else void()";
  });
}

std::string culoom::copyStatements(const Stmt &S, const ASTContext &Context,
                                   const SourceRewriter &Text) {
  const std::optional<SourceRange> Whole = rangeWithSemicolon(S, Context);
  return Whole && !isa<CompoundStmt>(S) ? Text.copy(*Whole) + "\n"
                                        : Text.copyBody(S);
}

std::string culoom::copyObject(const Expr &Base, const SourceRewriter &Text) {
  // The range of a smart pointer's `operator->` holds the arrow.
  const auto *Arrow = dyn_cast<CXXOperatorCallExpr>(Base.IgnoreImpCasts());
  const Expr &Written =
      Arrow && Arrow->getOperator() == OO_Arrow ? *Arrow->getArg(0) : Base;
  const std::string Copy = Text.copy(Written.getSourceRange());
  return Base.getType()->isPointerType() ? "(*" + Copy + ")" : Copy;
}

std::string culoom::endOfFunction(const Site &At) {
  const auto *Last = cast<CompoundStmt>(At.Body)->body_back();
  if (isa<ReturnStmt>(Last))
    return "";
  return At.Function->isMain()                        ? "return 0;\n"
         : At.Function->getReturnType()->isVoidType() ? "return;\n"
                                                      : "";
}

void culoom::writeCopy(const Directive &D, const std::string &Text,
                       FileEditor &Editor) {
  if (!D.IsOnFunction)
    return Editor.replaceDirective(D.Range, Text + " else");
  Editor.replaceDirective(D.Range, "");
  Editor.insertInBlock(*cast<CompoundStmt>(D.Sites[0].Body),
                       "generated from the statements below; edits are lost",
                       Text);
}
