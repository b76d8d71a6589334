//===- Launches.h - The kernels and blocks that run a function --*- C++ -*-===//

#ifndef CULOOM_ANALYSIS_LAUNCHES_H
#define CULOOM_ANALYSIS_LAUNCHES_H

#include "culoom/Model/KernelRegion.h"

namespace culoom {

/// The kernels that reach \p Function. The functions on the way go into
/// \p Between. Empty if the address of any of them is taken.
std::vector<const clang::FunctionDecl *>
kernelsOf(const clang::FunctionDecl &Function,
          llvm::SetVector<const clang::FunctionDecl *> &Between);

/// The shapes that \p Kernel is launched with, or why they are unknown.
std::string findShapes(const clang::FunctionDecl &Kernel,
                       std::vector<BlockShape> &Shapes);

/// Each call of \p Function in the user's code, with its caller. None if its
/// address is taken.
std::vector<std::pair<const clang::CallExpr *, const clang::FunctionDecl *>>
callsOf(const clang::FunctionDecl &Function);

/// Each one-dimensional block of whole warps that \p Kernel allows. None if a
/// launch is known to have another.
std::vector<BlockShape> wholeWarpShapes(const clang::FunctionDecl &Kernel);

/// An integer, or the member number \p Axis of a dim3, if it follows from
/// constants and from variables that never change.
std::optional<int64_t> sizeOf(const clang::Expr &Given, unsigned Axis,
                              const clang::ASTContext &Context);

/// The block with these sizes, if they are constants and a valid shape.
std::optional<BlockShape> shapeOf(llvm::ArrayRef<const clang::Expr *> Sizes,
                                  const clang::ASTContext &Context);

} // namespace culoom

#endif // CULOOM_ANALYSIS_LAUNCHES_H
