//===- Variable.h - The variables of a region -------------------*- C++ -*-===//

#ifndef CULOOM_MODEL_VARIABLE_H
#define CULOOM_MODEL_VARIABLE_H

#include "culoom/Model/Poly.h"
#include "clang/AST/Type.h"
#include "llvm/ADT/SetVector.h"

namespace clang {
class Expr;
class ValueDecl;
class VarDecl;
} // namespace clang

namespace culoom {

/// How a library's class holds its elements.
enum class ContainerKind {
  None,
  Sequence,     ///< Contiguous, with a size: `std::vector`, `std::span`.
  String,       ///< A sequence with a terminator after its last element.
  DeviceVector, ///< A sequence in device memory.
  SmartPointer, ///< Contiguous, without a size: `std::unique_ptr<T[]>`.
  Mdspan
};

/// A scalar, a whole struct or an array. Outside the region it may be reached
/// through members and pointers, as in `image->pixels`.
struct Variable {
  enum Origin {
    Local,    ///< Declared in the region, or in a function that it calls.
    Captured, ///< Its value, or its address if it is an array, comes in.
    Constant  ///< An integer constant that isn't visible at namespace scope.
  };

  Origin From = Local;
  /// An identifier that no other captured variable has.
  std::string Name;
  /// The expression for the variable, as the user would write it.
  std::string Spelling;
  /// For a captured container: its kind, the expression for its elements'
  /// address, and their type.
  ContainerKind Container = ContainerKind::None;
  std::string Address;
  clang::QualType Element;
  /// The null checks that must pass before Spelling is evaluated, if any.
  std::string Precondition;
  /// In a kernel: whether it lies in a private member of an argument, which the
  /// launching code can't name.
  bool IsInaccessible = false;
  /// For a bit-field, which has no address: the address of its object.
  std::string Holder;
  clang::QualType Type;
  /// The declaration, if the spelling is only its name.
  const clang::VarDecl *Decl = nullptr;
  /// The variable or the member that the spelling ends in.
  const clang::ValueDecl *Declared = nullptr;
  /// The expressions in the region's own text that stand for a captured
  /// variable.
  llvm::SetVector<const clang::Expr *> Mentions;

  /// The expression for a named constant.
  const clang::Expr *Value = nullptr;

  /// For a local, the number of accesses before its declaration.
  unsigned DeclaredAt = 0;
  /// Whether it is a local of a called function.
  bool InCall = false;
  bool IsArray = false, IsShared = false;
  /// The number of elements, if it is known.
  std::optional<Poly> Length;
  /// For an array that the region declares with a run-time size: that size, and
  /// the value that a vector is filled with.
  const clang::Expr *Size = nullptr, *Filler = nullptr;
  /// The stride of the first subscript, in elements.
  Poly RowLength = 1;
  /// A captured pointer that the region assigns counts as a scalar. These are
  /// the arrays that it points into on entry and on exit.
  Variable *StartsIn = nullptr, *EndsIn = nullptr;
  /// The arrays that take this array's place as a loop swaps pointers to them.
  /// The model shows only the first iteration's order.
  llvm::SetVector<const Variable *> Alternates;
  /// For the rows of a `T **` or of an array of vectors, which count as one
  /// array: the array of pointers or of vectors.
  const Variable *Table = nullptr;
  /// The number of assignments, initialization included.
  unsigned Writes = 0;
  /// Whether a called function names it, and so wouldn't see a local copy.
  bool IsNamedInCall = false;
  /// Whether a pointer or a reference may lead to it.
  bool MayAlias = false;
  /// Whether its value may be read after the region.
  bool IsLiveOut = false;
  /// Whether a copy of the array won't do: the region stores addresses of its
  /// elements, or they end in a flexible array member.
  bool MustStayInPlace = false;

  bool isContainer() const { return Container != ContainerKind::None; }
  /// Whether it is a copy of `p->x`, which may be in device memory.
  bool isBehindPointer() const;
};

} // namespace culoom

#endif // CULOOM_MODEL_VARIABLE_H
