//===- Warp.cpp - Shared arrays become registers and shuffles -------------===//
//
// Before:
//
//   #pragma culoom warp
//   __shared__ float row[4][32];
//   row[warp][lane] = in[i];
//   __syncwarp();
//   if (lane < 16) out[i] = row[warp][lane + 16];
//
// After:
//
//   culoom::regs::Registers<float[4][32], which lane holds what> row_registers;
//   const auto row = row_registers.array();
//   row[warp][lane] = in[i];
//   const bool taken = lane < 16;
//   const auto row_value = row[warp][lane +
//   16].shuffle<culoom::regs::Via::Down>(); if (taken) out[i] = row_value;
//
// Uses finds the accesses, Footprint proves that one group owns each element,
// Layout gives it a lane and a register, Routes finds the cheapest shuffle, and
// Flow brings all lanes to it. docs/warp.md lists what is refused.
//
//===----------------------------------------------------------------------===//

#include "Plan.h"

using namespace culoom;

std::optional<WarpRewrite>
culoom::rewriteWarp(llvm::ArrayRef<const Directive *> Directives,
                    const MacroRecord &Macros, std::vector<Message> &Messages) {
  warp::Plan P;
  WarpRewrite Result;
  warp::Refusal Problem = analyze(P, Directives);
  if (!Problem)
    Problem = emit(P, Macros, Result);
  if (Problem) {
    Messages.push_back(std::move(*Problem));
    return std::nullopt;
  }
  explain(P, Messages);
  return Result;
}
