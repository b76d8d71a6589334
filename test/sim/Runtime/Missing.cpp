// Defines every function of the real libcudart, weakly, to say that it is not
// implemented. The definitions in the other files take precedence.

#include "Support/Report.h"

#define CUDA_FUNCTION(Name)                                                    \
  extern "C" [[gnu::weak]] void Name() {                                       \
    culoom::sim::unimplemented("the function " #Name);                         \
  }
#include "CudaFunctions.inc"
