//===- ContainerModels.h - Containers and views -----------------*- C++ -*-===//
//
// A container becomes a pointer to its elements. Its size, and a view's extents
// and strides, become variables of their own:
//
//   values.back() *= m(0, 1);
//   values[values_size - 1] *= m[m_stride_0 * (0) + (1)];
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_BUILD_LIBRARY_CONTAINERMODELS_H
#define CULOOM_LIB_BUILD_LIBRARY_CONTAINERMODELS_H

#include "EvaluatorPart.h"
#include "Library/LibraryCall.h"

namespace culoom::build {

class ContainerModels : public EvaluatorPart {
public:
  explicit ContainerModels(const EvaluatorPart &Parts) : EvaluatorPart(Parts) {}

  /// A method of a container, such as `operator[]` or `size`.
  std::optional<LValue> containerCall(const LibraryCall &Site);
  /// An operation on a device vector's element, which is a proxy on the host
  /// and the element itself on the device.
  std::optional<LValue> proxyCall(const LibraryCall &Site);
  /// Captures a container as an array.
  Variable &elementsOf(const AccessPath &Path);
  /// The value of \p Call, such as `size()`, which the region can't change.
  Variable &property(const AccessPath &Of, const std::string &Call,
                     clang::QualType Type);
  LValue subscript(const AccessPath &Path, const Poly &Offset,
                   const clang::Expr &E);
  /// An element of a std::array that the region declares, or that lies in
  /// another array. Sets \p Text to the array's elements.
  LValue innerArray(const clang::Expr &Object, const clang::Expr *Index,
                    Pieces &Text);
  /// The vector that \p E names, if the region declares it.
  Variable *localVector(const clang::Expr &E) const;
  /// The elements of a container from outside, or of one of several.
  Value chosenArray(const clang::Expr &E);
  /// Whether a local vector's size expression has one value throughout the
  /// region.
  bool hasSteadySize(const Variable &Own);

private:
  /// Whether \p E is a choice of containers, or a reference to one.
  bool isChosen(const clang::Expr &E) const;
  LValue view(const AccessPath &Path, const clang::CallExpr &Call);
  /// Where `at()` might throw, the original loop runs.
  void assumeWithin(const Poly &Index, const Poly &Size,
                    const clang::Expr &Call);
};

bool isStdArray(clang::QualType Type);
Integer sizeOfStdArray(clang::QualType Type);
/// Whether the elements of a library's \p Type are contiguous or strided.
bool isContainer(clang::QualType Type);
clang::QualType elementOf(clang::QualType Container,
                          const clang::ASTContext &Context);

} // namespace culoom::build

#endif // CULOOM_LIB_BUILD_LIBRARY_CONTAINERMODELS_H
