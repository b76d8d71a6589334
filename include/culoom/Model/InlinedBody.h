//===- InlinedBody.h - The text of a called function ------------*- C++ -*-===//

#ifndef CULOOM_MODEL_INLINEDBODY_H
#define CULOOM_MODEL_INLINEDBODY_H

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include <string>
#include <vector>

namespace clang {
class CXXConstructExpr;
class CallExpr;
class Expr;
class FunctionDecl;
class InitListExpr;
class MemberExpr;
class VarDecl;
} // namespace clang

namespace culoom {

struct InlinedBody;

/// A call of a constructor that isn't trivial.
struct Construction {
  /// The user's constructor, or else the runtime's function template that
  /// stands in for a library's.
  const InlinedBody *Constructor = nullptr;
  std::string StandIn = {};
  /// The expression that the call is written as, such as a cast around it.
  const clang::Expr *Written = nullptr;
  /// The variable that it initializes, if any.
  const clang::VarDecl *Declared = nullptr;
};

/// The region's own text, or the text of a function that the region calls.
///
/// The members of an object from outside are the region's variables. So a
/// method of such an object, or a function that is passed one, is specialized:
/// it has a body for each object.
struct InlinedBody {
  /// Null for the region's own text.
  const clang::FunctionDecl *Callee = nullptr;
  /// Bodies that bind the same objects to the same parameters have the same
  /// number. It is 0 if no object is bound.
  unsigned Specialization = 0;
  /// The parameters that stand for bound objects.
  std::vector<unsigned> Dropped = {};
  /// Whether it is a method of an object that isn't bound.
  bool TakesSelf = false;
  /// Whether it, or a function that it calls, uses the region's variables.
  bool UsesFields = false;
  /// The body that each call in this text runs.
  llvm::MapVector<const clang::CallExpr *, const InlinedBody *> Calls = {};
  llvm::MapVector<const clang::CXXConstructExpr *, Construction> Constructions =
      {};
  /// The braced lists that leave out a member whose default needs an edit.
  llvm::SetVector<const clang::InitListExpr *> ShortLists = {};
  /// The omitted items that need no edit. At the end of a list they stay
  /// omitted, since they may name the members before them.
  llvm::SetVector<const clang::Expr *> PlainOmissions = {};
  /// The accesses to private members of objects that aren't bound.
  llvm::SetVector<const clang::MemberExpr *> PrivateAccesses = {};
};

} // namespace culoom

#endif // CULOOM_MODEL_INLINEDBODY_H
