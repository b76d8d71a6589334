//===- Tiling.cpp - Faster ways to run kernels of known shapes ------------===//

#include "Tiling.h"

using namespace culoom;

std::shared_ptr<const Tiling> culoom::findTiling(const Region &, Queries &,
                                                 const Directive &,
                                                 const Kernel &) {
  return nullptr;
}
