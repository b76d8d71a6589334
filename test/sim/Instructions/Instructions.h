// The families of PTX instructions. Each `decode` function returns false if the
// statement is not of its family.

#ifndef CULOOM_SIM_INSTRUCTIONS_INSTRUCTIONS_H
#define CULOOM_SIM_INSTRUCTIONS_INSTRUCTIONS_H

#include "Device/Program.h"

namespace culoom::sim {

class Decoder;

bool decodeAtomic(Decoder &D);
bool decodeBits(Decoder &D);
bool decodeCollective(Decoder &D);
bool decodeCompare(Decoder &D);
bool decodeControl(Decoder &D);
bool decodeConvert(Decoder &D);
bool decodeFloat(Decoder &D);
bool decodeInteger(Decoder &D);
bool decodeLoadStore(Decoder &D);
bool decodeMatrix(Decoder &D);
bool decodeMove(Decoder &D);

/// Takes the modifiers that order a memory instruction, and its cache hints.
Ordering takeOrdering(Decoder &D);
unsigned takeVectorWidth(Decoder &D);

/// Copies `Ops[1]` to `Ops[0]`.
void copySlot(Warp &W, const Inst &I);
/// Joins values of \p Bits each, the first one lowest.
Slot pack(Decoder &D, llvm::ArrayRef<Slot> Parts, unsigned Bits);

/// What writes a special register such as `%tid.x` to `Ops[0]`, or null.
Handler specialRegister(llvm::StringRef Name);
/// What does a call of a function that the driver provides, or null.
Handler builtinFunction(llvm::StringRef Name);

Inst makeJump(uint32_t Target);
Inst makeReturn(bool FromKernel);

} // namespace culoom::sim

#endif
