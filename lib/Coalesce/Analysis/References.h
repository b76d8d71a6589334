//===- References.h - A kernel's accesses to global memory ------*- C++ -*-===//
//
// In: the kernel's region. Out: its global arrays, each with its references.
// Sample fills in their frequencies later, and Bounds their facts and bytes.
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_COALESCE_ANALYSIS_REFERENCES_H
#define CULOOM_LIB_COALESCE_ANALYSIS_REFERENCES_H

#include "culoom/Edit/MacroRecord.h"
#include "culoom/Model/KernelRegion.h"
#include "clang/AST/ASTContext.h"

namespace culoom::coalesce {

/// A value without its integer conversions. It is right if each converted
/// operand is within its limits.
struct Unwrapped {
  Poly Value;
  std::vector<std::pair<Poly, Limits>> Conversions = {};
};

/// One conjunct of a guard.
struct Condition {
  Poly Exact;
  Unwrapped Plain;
  /// Values that aren't negative where the condition holds.
  std::vector<Poly> Facts;
  /// The loop whose test it belongs to, if any.
  const Loop *Tests = nullptr;
};

/// An access to global memory.
struct Reference {
  const Access *Of = nullptr;
  int Size = 1, Alignment = 1;
  Unwrapped Offset;
  /// For a member of a vector such as a float4, its offset in the vector.
  std::optional<int> InVector;
  /// The bytes that its instruction moves, with those of other members.
  int Moved = 0;
  std::vector<Condition> Guard;
  /// Whether a clone can redirect the access to a tile or a copy.
  bool IsEditable = false;

  /// How often a thread makes the access, and the share of threads that do.
  double Times = 0, Share = 0;

  /// Values that aren't negative where the access happens, if its array's
  /// checks pass.
  std::vector<Poly> Facts;
  /// IsExact: under those checks, no conversion in Offset wraps. IsLoose: a
  /// condition that isn't among the facts, as in `if (mask[i]) x[i]`, may be
  /// what keeps the access within its array.
  bool IsExact = false, IsLoose = false;
  /// Whether the access is known to lie within Array::Bytes.
  bool IsBounded = false;
};

struct Bounds {
  Poly Low, High;
};

struct Array {
  const Variable *Var = nullptr;
  std::vector<Reference> References;
  bool IsRead = false, IsWritten = false;
  /// The bytes that bounded references may touch, by a clause or by proof.
  std::optional<Bounds> Bytes;
  bool HasExtent = false;
  /// Values that mustn't be negative for the proofs to hold.
  std::vector<Poly> Checks;

  /// Whether the launcher can name the array.
  bool isNameable() const {
    return !Var->IsInaccessible &&
           (Var->Decl ? !Var->Decl->isStaticLocal() : !Var->Mentions.empty());
  }
  bool isBounded() const {
    return llvm::all_of(References, std::mem_fn(&Reference::IsBounded));
  }
  bool isRestricted() const {
    return llvm::isa_and_nonnull<clang::ParmVarDecl>(Var->Decl) &&
           Var->Decl->getType().isRestrictQualified();
  }
};

/// One instantiation of a kernel.
struct Model {
  const clang::FunctionDecl *Kernel = nullptr;
  std::unique_ptr<KernelRegion> R;
  /// `blockIdx * blockDim + threadIdx`, and the number of such indices.
  std::array<const Atom *, 3> Global = {}, Threads = {};
  std::vector<Array> Arrays;
  /// The named constants whose values are in the references.
  llvm::SetVector<const Atom *> Constants;
};
void findReferences(Model &M, const MacroRecord &Macros);

/// The factor of \p A in \p P, if it is known at the launch.
std::optional<Poly> factorOf(const Poly &P, const Atom *A);
/// The atoms at the top level that vary within a launch.
std::vector<const Atom *> variablesOf(const Poly &P);
/// Whether \p A counts a loop's iterations, and is not a thread's index.
bool isTrip(const Atom &A);
/// Whether \p P depends on a counter that passes \p Test, other than through
/// the address of a load. `i + 1` depends on i, and `index[i]` doesn't.
bool dependsOnCounter(const Poly &P,
                      llvm::function_ref<bool(const Atom &)> Test);

} // namespace culoom::coalesce

#endif // CULOOM_LIB_COALESCE_ANALYSIS_REFERENCES_H
