//===- Gemm.h - Contractions in the terms of BLAS ----------------*- C++
//-*-===//

#ifndef CULOOM_LIB_MAPREDUCE_SPECIALIZE_GEMM_H
#define CULOOM_LIB_MAPREDUCE_SPECIALIZE_GEMM_H

#include "Plan/Plan.h"
#include "clang/AST/OperationKinds.h"

namespace culoom {

/// Whether \p Type is `__half` or `__nv_bfloat16`.
TensorType tensorTypeOf(clang::QualType Type);

/// Copy propagation: the expression whose exact value \p E has. It looks
/// through copies of the type \p Sum, widening to float, single-assignment
/// variables of \p Scope, and functions that only do such things. It stops at
/// an array's element.
const clang::Expr *originOf(const Region &R, const Node &Scope,
                            const clang::Expr *E, clang::QualType Sum);

/// A built-in operator, or that of the toolkit's 16-bit floats.
struct Operation {
  clang::BinaryOperatorKind Kind;
  const clang::Expr *Left, *Right;
};
std::optional<Operation> operationOf(const clang::Expr &E);

/// Whether the host can evaluate \p E before \p K, with the value that it has
/// there.
bool isHostFactor(const Region &R, const Kernel &K, const clang::Expr &E);

/// The operands as matrices, if the host can compute their strides.
std::optional<std::array<MatrixLayout, 2>> layoutsOf(const Region &R,
                                                     const Contraction &Form);

/// What an output does around its sum of type \p Sum, if that is BLAS's own
/// update.
std::optional<Gemm::Update> matchUpdate(const Region &R, const Kernel &K,
                                        const Contraction &Form,
                                        clang::QualType Sum);

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_SPECIALIZE_GEMM_H
