//===- Overruns.h - Reads that run over into another warp's part -*- C++
//-*-===//

#ifndef CULOOM_LIB_WARP_OVERRUNS_H
#define CULOOM_LIB_WARP_OVERRUNS_H

#include "Footprint.h"

namespace culoom::warp {

/// Takes the lanes out of \p F whose reads race with another warp's stores.
/// \p Size is the array's, in bytes.
void dropOverruns(Footprint &F, int Size);

} // namespace culoom::warp

#endif // CULOOM_LIB_WARP_OVERRUNS_H
