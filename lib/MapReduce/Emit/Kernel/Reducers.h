//===- Reducers.h - The text of a kernel's accumulators ---------*- C++ -*-===//
//
// Each thread runs the user's own update on a private copy of the accumulator.
// A reducer tells the runtime how to combine the copies. Where order matters,
// as in an argmax, a mark records the iteration in which the update took
// effect:
//
//   culoom::Mark<1> best_mark;
//   team.loop(..., culoom::reducing(culoom::firstOf(Greater(), best_mark,
//   best)),
//             [&](int i) { if (best_mark(x[i] > best, i)) best = x[i]; });
//
//===----------------------------------------------------------------------===//

#ifndef CULOOM_LIB_MAPREDUCE_EMIT_KERNEL_REDUCERS_H
#define CULOOM_LIB_MAPREDUCE_EMIT_KERNEL_REDUCERS_H

#include "KernelText.h"

namespace culoom {

class ReducerWriter {
public:
  ReducerWriter(const Emitter &Out, KernelText &Text) : Out(Out), Text(Text) {}

  /// Edits the updates of \p Each to use its mark, if it needs a mark. This
  /// comes before the other calls.
  void mark(const Accumulator &Each);
  std::string declareMarks(llvm::ArrayRef<Accumulator> Accumulators) const;
  /// The argument that lists the reducers.
  std::string reducing(llvm::ArrayRef<Accumulator> Accumulators) const;
  /// The captures of the loop's lambda. A thread's partial sum may overflow
  /// where the loop's sum doesn't, so a signed accumulator is made to wrap.
  std::string captures(llvm::ArrayRef<Accumulator> Accumulators) const;

private:
  std::string nameOf(const Accumulator &Each, const Access *A) const {
    std::string Name = Text.nameOf(A);
    for (const clang::FieldDecl *Field : Each.membersOf(*A))
      Name = Out.R.Sealed.select(Name, *Field);
    return Name;
  }
  bool wrapsByName(const Accumulator &Each) const;
  void wrapMentions(const Accumulator &Each);
  std::string passMark(const Accumulator &Each, const Access &A);
  void markUpdate(const Accumulator &Each, const Access &Write);
  void fold(const Accumulator &Each, const std::string &Mark);
  std::string ranking(const Update &Form) const;
  std::string reducer(const Accumulator &Each) const;

  const Emitter &Out;
  KernelText &Text;
  /// The name of each mark, and for a fold the mark's declaration.
  llvm::DenseMap<const Accumulator *, std::string> Marks, Folds;
};

} // namespace culoom

#endif // CULOOM_LIB_MAPREDUCE_EMIT_KERNEL_REDUCERS_H
