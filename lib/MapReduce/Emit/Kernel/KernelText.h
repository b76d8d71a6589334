//===- KernelText.h - The user's text in a kernel ---------------*- C++ -*-===//
//
// The user's statements stay as they are, except that some elements become
// variables in registers: promoted scalars, batched accesses and tile operands.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_KERNEL_KERNELTEXT_H
#define CULOOM_LIB_MAPREDUCE_EMIT_KERNEL_KERNELTEXT_H

#include "Emit/Emitter.h"

namespace culoom {

/// Each parameter's type and name.
using ParameterList = std::vector<std::pair<std::string, std::string>>;

class KernelText {
public:
  explicit KernelText(const Emitter &Out)
      : Edited(Out.Struct.text()), Plain(Out.Struct.text()), Out(Out) {}

  /// Scalar replacement: puts one variable in place of \p Accesses, and returns
  /// its name.
  std::string replaceByScalar(const AccessGroup &Accesses,
                              const std::string &Suffix);
  /// The scalar that \p A names, or that replaces it.
  std::string nameOf(const Access *A) const;
  /// Makes the body of \p L fit to be a lambda's body.
  void returnForContinue(const Loop &L);
  /// The text that holds \p A, which must be editable. In a called function,
  /// that is the text of a clone for this one call.
  SourceRewriter &textOf(const Access &A);
  /// Gives that clone a parameter, for which the kernel passes \p Argument.
  /// Returns false if \p A is in the kernel's own text.
  bool pass(const Access &A, const std::string &Type, const std::string &Name,
            const std::string &Argument);

  /// A lambda without its captures. Its parameters are \p First, the counters
  /// of \p Loops, and then \p More.
  std::string over(const Nest &Loops, const std::string &Body,
                   const ParameterList &More = {},
                   const ParameterList &First = {}) const;
  /// An element's lvalue, in a form that is valid at the start of \p Scope.
  std::string element(const AccessGroup &Accesses, const Node &Scope) const;
  /// The statements before and after \p Scope that move promoted scalars.
  std::string loads(llvm::ArrayRef<PromotedScalar> Promotions,
                    const Node &Scope);
  std::string stores(llvm::ArrayRef<PromotedScalar> Promotions,
                     const Node &Scope);

  /// The text with this kernel's edits, and without them.
  SourceRewriter Edited;
  const SourceRewriter &Plain;

  auto replacedAccesses() const { return llvm::make_first_range(Names); }

private:
  const std::string &oldValueOf(const PromotedScalar &Promoted);
  /// The clones on the way to \p A, outermost first.
  std::vector<CalleeClone *> clonesFor(const Access &A);

  const Emitter &Out;
  /// By the chain of calls.
  std::map<std::vector<const clang::Expr *>, CalleeClone *> Clones;
  llvm::DenseMap<const Access *, std::string> Names;
  std::map<const PromotedScalar *, std::string> OldValues;
};

/// One write for each place in a text. The calls of a lambda of the region's
/// share their text.
AccessGroup distinctWrites(const AccessGroup &Accesses);

/// Copies of \p Statements, whose variables may be unused in the copy.
std::string copyStatements(SourceRewriter Text,
                           llvm::ArrayRef<const Node *> Statements);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_KERNEL_KERNELTEXT_H
