//===- Patterns.cpp - Ways to remove a carried dependence -----------------===//

#include "Plan/Patterns.h"
#include "clang/AST/Decl.h"

using namespace culoom;

llvm::ArrayRef<const clang::FieldDecl *>
Accumulator::membersOf(const Access &A) const {
  if (!llvm::is_contained(Split, A.Var))
    return {};
  return A.Path;
}

bool Accumulator::mayOverflow(const Update &Form) const {
  return Method == Plain && Form.Op <= Update::Product && Form.Growth != 1 &&
         Target[0]->Type->isSignedIntegerType();
}

bool culoom::isPromoted(const Access &A,
                        llvm::ArrayRef<PromotedScalar> Promotions) {
  return llvm::any_of(Promotions, [&](const PromotedScalar &Each) {
    return llvm::is_contained(Each.Accesses, &A);
  });
}

bool culoom::isAccumulated(const Access &A,
                           llvm::ArrayRef<Accumulator> Accumulators) {
  return llvm::any_of(Accumulators, [&](const Accumulator &Each) {
    return llvm::is_contained(Each.Target, &A) ||
           llvm::any_of(Each.Payload, [&](const Access *Along) {
             return Along->hasSameTarget(A);
           });
  });
}

bool culoom::isAtomic(const Access &A, llvm::ArrayRef<Histogram> Histograms) {
  return llvm::any_of(Histograms, [&](const Histogram &Each) {
    return llvm::is_contained(Each.Accesses, &A);
  });
}

bool culoom::dependOnOrder(llvm::ArrayRef<Accumulator> Accumulators) {
  return llvm::any_of(Accumulators, std::mem_fn(&Accumulator::dependsOnOrder));
}

bool culoom::isPrivatized(const Variable &Var,
                          llvm::ArrayRef<PrivateArray> Arrays) {
  return llvm::any_of(
      Arrays, [&](const PrivateArray &Each) { return Each.Var == &Var; });
}
