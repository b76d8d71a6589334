#ifndef CULOOM_SIM_DEVICE_LAYOUT_H
#define CULOOM_SIM_DEVICE_LAYOUT_H

#include "Device/Program.h"
#include "llvm/ADT/ArrayRef.h"

namespace culoom::sim {

/// Appends a function's code to \p Out, reordered so that diverged lanes rejoin
/// as early as they can if those at the lowest position always run first.
void appendInRejoiningOrder(llvm::ArrayRef<Inst> Code, std::vector<Inst> &Out);

} // namespace culoom::sim

#endif
