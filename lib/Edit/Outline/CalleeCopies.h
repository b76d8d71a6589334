//===- CalleeCopies.h - Device versions of called functions -----*- C++ -*-===//
//
// A function that nvcc won't run on the device as it is becomes a member of the
// region's struct. A method of an object from outside the region finds that
// object's members among the fields. A method of any other object takes the
// object as a parameter. A constructor becomes a function that returns the
// object: see Objects.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_EDIT_OUTLINE_CALLEECOPIES_H
#define CULOOM_LIB_EDIT_OUTLINE_CALLEECOPIES_H

#include "culoom/Edit/FunctionCopy.h"
#include "culoom/Edit/Hygiene.h"
#include "culoom/Edit/Outline.h"
#include "culoom/Model/Region.h"
#include "clang/AST/ExprCXX.h"
#include <deque>

namespace culoom {

class CalleeCopies {
public:
  using NameSource = std::function<std::string(llvm::StringRef Wanted)>;

  CalleeCopies(const Region &R, const MacroRecord &Macros,
               clang::SourceLocation Destination,
               clang::SourceLocation CallSite, Hygiene &Scope, NameSource Fresh,
               std::vector<Message> &Problems)
      : R(R), Macros(Macros), Destination(Destination), CallSite(CallSite),
        Scope(Scope), Fresh(std::move(Fresh)), Problems(Problems) {}

  /// Applies the model's respellings to the region's own text, and redirects
  /// its calls. That copies each callee that needs it, transitively.
  void rewriteRegion(SourceRewriter &Text) {
    rewrite(R.Bodies[0], Text, nullptr);
  }
  /// The text of the copy of \p Callee, which is made if there is none yet.
  SourceRewriter &textOf(const InlinedBody &Callee) {
    return helperFor(Callee).Text;
  }
  /// As Outline::cloneCallee.
  CalleeClone &clone(const clang::CallExpr &Call, CalleeClone *Caller,
                     SourceRewriter &Own);

  /// Makes \p From reach private members by their keys. \p Self stands for an
  /// implicit `this`.
  void openPrivateMembers(const InlinedBody &From, SourceRewriter &Into,
                          const std::string &Self);
  /// See resolveConditionals.
  const std::string &pins() const { return Pins; }

  /// Whether a copy holds for only one instantiation of its types.
  bool hasConcreteCopy() const {
    return llvm::any_of(Helpers, std::mem_fn(&Helper::IsConcrete));
  }
  /// All copies. Each lambda's starts with \p Usings, those of its function.
  std::string definitions(const std::string &Usings);

private:
  class ScopeFinder;
  class DefaultFinder;
  /// A copy of a called function.
  struct Helper {
    const InlinedBody *Of;
    /// The template that it copies, or else the function.
    const clang::FunctionDecl *Source;
    /// Whether its types are written out, and so hold for one instantiation.
    bool IsConcrete;
    std::string Name, Self, Aliases;
    SourceRewriter Text;
    /// The new text of each range. A template's instantiations share the copy,
    /// so they must agree on that text.
    std::map<std::pair<clang::SourceLocation, clang::SourceLocation>, Pieces>
        Done = {};
    /// Whether it was made only to be cloned.
    bool IsUncalled = false;
    /// For a constructor: the statements that make the object.
    std::string Initializers = {};
  };
  struct Clone {
    explicit Clone(const Helper &Original) : Copy(Original) {}

    Helper Copy;
    CalleeClone Public{Copy.Text};
  };

  bool needsCopy(const InlinedBody &Callee) const;
  Helper &helperFor(const InlinedBody &Callee);
  void rewrite(const InlinedBody &From, SourceRewriter &Into, Helper *Owner);
  void redirect(const clang::CallExpr &Call, const InlinedBody &Callee,
                SourceRewriter &Into, Helper *Owner);
  std::vector<Pieces> argumentsOf(const clang::CallExpr &Call,
                                  const InlinedBody &Callee,
                                  const SourceRewriter &Into,
                                  const Helper *Owner);
  void edit(SourceRewriter &Into, Helper *Owner, clang::SourceRange Tokens,
            const Pieces &Parts);
  std::optional<std::string> literalFor(const clang::Expr &Constant);
  /// \p Default, a default argument or member initializer, in \p Caller's text.
  /// \p Parts may say how it is put together.
  std::string defaultValue(const clang::Expr &Default,
                           const SourceRewriter &Caller,
                           const Pieces &Parts = {});
  FunctionCopy describe(const Helper &Copy);

  // Objects.cpp
  bool needsCopy(const Construction &How) const;
  /// Whether the edits of \p Callee depend on the types of one instantiation.
  bool editsObjects(const InlinedBody &Callee) const;
  void rewriteObjects(const InlinedBody &From, SourceRewriter &Into,
                      Helper *Owner);
  Pieces constructionOf(const clang::CXXConstructExpr &Construct,
                        const InlinedBody &From, const SourceRewriter &Text);
  Pieces valueOf(const clang::Expr &Initializer, const InlinedBody &From,
                 const SourceRewriter &Text);
  std::string initializersOf(const Helper &Copy);
  std::string memberOf(const std::string &Object, const clang::FieldDecl &Field,
                       bool IsArrow, clang::SourceLocation Loc);

  const Region &R;
  const MacroRecord &Macros;
  clang::SourceLocation Destination, CallSite;
  Hygiene &Scope;
  NameSource Fresh;
  std::vector<Message> &Problems;

  std::string Pins;
  std::deque<Helper> Helpers;
  std::deque<Clone> Clones;
  llvm::SmallPtrSet<const InlinedBody *, 8> Rewritten;
};

/// What \p Call passes to the copy of its function.
std::vector<const clang::Expr *> argumentsForCopy(const clang::CallExpr &Call,
                                                  const InlinedBody &Callee);

} // namespace culoom

#endif // CULOOM_LIB_EDIT_OUTLINE_CALLEECOPIES_H
