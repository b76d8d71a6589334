// Floating-point formats and rounding.
//
// The host computes in float and double. A narrower value is widened to double,
// which is exact, and the result is rounded once to the narrow format.

#ifndef CULOOM_SIM_INSTRUCTIONS_FLOATFORMATS_H
#define CULOOM_SIM_INSTRUCTIONS_FLOATFORMATS_H

#include "Device/Decoder.h"

namespace culoom::sim {

using llvm::RoundingMode;

/// The value of the element in the low bits of \p Bits.
double widen(uint64_t Bits, Type Ty);

/// Rounds to one element of type \p Ty. With \p Finite, what would be infinite
/// is the largest value instead.
uint64_t narrow(double Value, Type Ty,
                RoundingMode Rounding = RoundingMode::NearestTiesToEven,
                bool Finite = false);

std::optional<RoundingMode> takeRounding(Decoder &D);

/// Emits a step that runs with the host set to \p Rounding.
Slot computeRounded(Decoder &D, Handler Run, llvm::ArrayRef<Slot> Sources,
                    RoundingMode Rounding);

/// Emits the steps for `widen`, of one element of a pair, and for `narrow`.
Slot emitWiden(Decoder &D, Slot Value, Type Ty, unsigned Element = 0);
Slot emitNarrow(Decoder &D, Slot Value, Type Ty, RoundingMode Rounding,
                bool Finite = false);

/// Emits a step that makes subnormal elements zero, for `.ftz`.
Slot emitFlush(Decoder &D, Slot Value, Type Ty);
uint64_t flushSubnormals(uint64_t Bits, Type Ty);

/// Takes `.sat` and `.relu`, and returns what does them on a float or a double.
Handler takeClamp(Decoder &D, bool OnDouble);

} // namespace culoom::sim

#endif
