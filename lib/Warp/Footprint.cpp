//===- Footprint.cpp - What each thread touches of one array --------------===//
//
// Exhaustive evaluation: each subscript is evaluated for every thread of the
// block, to a value or a strided range. That is exact for the xors and masks
// that isl can't hold.
//
//===----------------------------------------------------------------------===//

#include "Footprint.h"
#include "Overruns.h"
#include "culoom/Syntax/Syntax.h"
#include "clang/AST/ASTContext.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using namespace culoom;
using namespace culoom::warp;

/// More than any GPU has.
static constexpr int MaxSharedBytes = 1 << 18;

/// Narrows \p Offsets by the row that \p A is in, and by guards like `i < 64`.
static void narrow(ThreadEvaluator::Values &Offsets, const Access &A, int Bytes,
                   ThreadEvaluator &Threads) {
  const auto Bound = [&](const Poly &Limit, bool IsLower) {
    for (auto [Own, Each] : llvm::zip(Offsets, Threads.evaluate(Limit)))
      if (Own.isExact())
        continue;
      else if (IsLower)
        Own.Low = std::max(Own.Low, Each.Low);
      else
        Own.High = std::min(Own.High, Each.High);
  };
  if (A.Row) {
    Bound(A.Row->Start, /*IsLower=*/true);
    Bound(A.Row->Start + A.Row->Size - Bytes, /*IsLower=*/false);
  }
  for (const Poly &Part : conjuncts(A.Guard)) {
    const Atom *Test = Part.asAtom();
    if (!Test || Test->Op != Atom::NonNegative)
      continue;
    const Poly &Margin = Test->Operands[0];
    for (const auto &[Factors, Coefficient] : Margin.terms())
      if (const auto Found = A.Offset.terms().find(Factors);
          !Factors.empty() && Found != A.Offset.terms().end() &&
          Found->second % Coefficient == 0) {
        const Integer Scale = Found->second / Coefficient;
        Bound(A.Offset - Margin * Scale, Scale > 0);
      }
  }
}

static Refusal addAccess(Footprint &F, BlockAccess T, int Size,
                         ThreadEvaluator &Threads) {
  const Access &A = *T.Made;
  const std::string Name = F.Of.Decl->getNameAsString();
  const ThreadEvaluator::Values Guards = Threads.evaluate(A.Guard);
  ThreadEvaluator::Values Offsets = Threads.evaluate(A.Offset);
  if (!llvm::all_of(Offsets, std::mem_fn(&ThreadValue::isExact)))
    narrow(Offsets, A, T.Bytes, Threads);
  for (const auto [Guard, Offset] : llvm::zip(Guards, Offsets)) {
    ThreadAccess &Own = T.Threads.emplace_back(ThreadAccess{Guard, Offset});
    if (Guard.is(0))
      continue;
    if (!Offset.isExact() && A.IsWrite && A.Offset.dependsOnData())
      return Message{Diag::WarpScatter, A.Loc, {Name}};
    if (!Offset.isExact() && Size == MaxSharedBytes && Offset.High >= Size)
      return Message{Diag::WarpUnbounded, A.Loc, {Name}};
    // An access outside the array is undefined, so the range is clipped to the
    // array.
    const Integer Step = std::max<Integer>(Offset.Step, 1),
                  Low = std::max<Integer>(Offset.Low, 0),
                  High = std::min<Integer>(Offset.High, Size - T.Bytes),
                  First =
                      Low + ((((Offset.Constant - Low) % Step) + Step) % Step);
    if (First > High)
      continue;
    Own.First = int(First);
    Own.Step = int(std::min<Integer>(Step, Size));
    Own.Last = int(First + ((High - First) / Step * Step));
    const int Bits = Own.First | T.Bytes | (Own.isExact() ? 0 : Own.Step);
    F.WordBytes = std::min(F.WordBytes, Bits & -Bits);
  }
  F.Accesses.push_back(std::move(T));
  return std::nullopt;
}

/// The parameter that divides a thread's index in the accesses, or null.
static const ParmVarDecl *groupSizeIn(const Footprint &F) {
  const ParmVarDecl *Found = nullptr;
  const auto IsParameter = [&](const Atom &A) {
    Found = dyn_cast_or_null<ParmVarDecl>(A.Var ? A.Var->Decl : nullptr);
    return Found != nullptr;
  };
  const auto Divides = [&](const Atom &A) {
    return llvm::is_contained({Atom::Remainder, Atom::Quotient, Atom::BitAnd},
                              A.Op) &&
           llvm::any_of(A.Operands,
                        [&](const Poly &Each) {
                          return Each.mentions([&](const Atom &Part) {
                            return &Part == F.R.Thread[0];
                          });
                        }) &&
           llvm::any_of(A.Operands, [&](const Poly &Each) {
             return Each.isKnown() && Each.mentions(IsParameter);
           });
  };
  return llvm::any_of(F.Accesses,
                      [&](const BlockAccess &T) {
                        return T.Made->Guard.mentions(Divides) ||
                               T.Made->Offset.mentions(Divides);
                      })
             ? Found
             : nullptr;
}

/// A shuffle can't leave its group, so all threads that touch a word must be in
/// one group. Two threads share an aligned group of 2^k lanes if the xor of
/// their numbers is below 2^k.
static Refusal proveOwnership(Footprint &F, int Size, unsigned Width) {
  struct Claim {
    const BlockAccess *By = nullptr;
    unsigned Thread = 0;
  };
  std::vector<Claim> Claims(Size / F.WordBytes);
  Refusal Problem;
  // Stores claim first. Reading what nobody stores gives no defined value.
  for (const bool Claiming : {true, false})
    for (const BlockAccess &T : F.Accesses)
      for (unsigned Thread = 0;
           F.needsPlace(T) == Claiming && Thread < T.Threads.size(); ++Thread) {
        const auto IsOwn = [&](int Word) {
          Claim &Old = Claims[Word];
          if (!Old.By && Claiming)
            Old = {&T, Thread};
          while (Old.By && (Old.Thread ^ Thread) >= unsigned(F.LeastWidth))
            F.LeastWidth *= 2;
          if (unsigned(F.LeastWidth) <= Width)
            return true;
          Problem = {Diag::WarpAcross,
                     T.Made->Loc,
                     {F.Of.Decl->getNameAsString(),
                      Width == WarpSize
                          ? "warps"
                          : "groups of " + std::to_string(Width) + " lanes"},
                     {{Diag::WarpOtherAccess,
                       Old.By->Made->Loc,
                       {std::to_string(Old.Thread), std::to_string(Thread)}}}};
          if (const ParmVarDecl *Divisor = groupSizeIn(F))
            Problem->Notes.push_back(
                {Diag::Because,
                 Divisor->getLocation(),
                 {llvm::formatv("'{0}' is unknown; if it is always a power of "
                                "two up to 32, add width({0})",
                                Divisor->getName())}});
          return false;
        };
        if (!allWords(F, T, T.Threads[Thread], IsOwn))
          return Problem;
      }
  return std::nullopt;
}

/// Shared memory keeps its contents when its declaration is reached again, in a
/// loop or a second call, and registers don't. So no read may be
/// upward-exposed: each pass must store whatever it reads.
static Refusal proveNothingCarried(const Footprint &F, int Size,
                                   ThreadEvaluator &Threads) {
  std::vector<const StatementInstance *> Entries;
  for (const StatementInstance &Each : F.R.Instances)
    if (keyOf(*Each.Source) == keyOf(*F.Of.Statement))
      Entries.push_back(&Each);
  if (Entries.empty() || (Entries.size() == 1 && !Entries[0]->IsInLoop))
    return std::nullopt;
  std::vector<bool> IsEverStored(Size / F.WordBytes), IsStored = IsEverStored;
  for (const BlockAccess &T : F.Accesses)
    for (const ThreadAccess &Own : T.Threads)
      if (T.Made->IsWrite)
        allWords(F, T, Own,
                 [&](int Word) { return IsEverStored[Word] = true; });

  size_t Next = 0;
  std::vector<Poly> Given;
  for (const BlockAccess &T : F.Accesses) {
    for (; Next < Entries.size() && Entries[Next]->Begin <= T.Made->Order;
         ++Next) {
      IsStored.assign(IsStored.size(), false);
      Given = conjuncts(Entries[Next]->Guard);
    }
    Poly Further = 1;
    for (const Poly &Part : conjuncts(T.Made->Guard))
      if (!llvm::is_contained(Given, Part))
        Further = F.R.Math.both(Further, Part);
    for (const auto [Own, Holds] :
         llvm::zip(T.Threads, Threads.evaluate(Further)))
      if (T.Made->IsWrite && Own.isExact() && Holds.is(1))
        allWords(F, T, Own, [&](int Word) { return IsStored[Word] = true; });
      else if (!T.Made->IsWrite && !allWords(F, T, Own, [&](int Word) {
                 return IsStored[Word] || !IsEverStored[Word];
               }))
        return Message{
            Diag::WarpCarried, T.Made->Loc, {F.Of.Decl->getNameAsString()}};
  }
  return std::nullopt;
}

Refusal warp::measure(Footprint &F, Plan &P, ArrayRef<const Access *> Accesses,
                      ThreadEvaluator &Threads, unsigned Width) {
  if (Accesses.empty())
    return std::nullopt;
  const ASTContext &Context = *F.R.Context;
  const auto BytesOf = [&](QualType Type) {
    return int(std::min<int64_t>(Context.getTypeSizeInChars(Type).getQuantity(),
                                 MaxSharedBytes));
  };
  const QualType Whole = Accesses[0]->Var->Type;
  const int Size =
      Whole->isConstantArrayType() ? BytesOf(Whole) : MaxSharedBytes;
  for (const Access *A : Accesses) {
    const auto Found =
        A->Origin ? P.Uses.find(keyOf(*A->Origin)) : P.Uses.end();
    if (Found == P.Uses.end() || A->IsPartial)
      return limitation(
          A->Loc, "this way to reach '" + F.Of.Decl->getNameAsString() + "'",
          "name the array here, or a pointer to it that is "
          "declared after the directive");
    if (Refusal Problem =
            addAccess(F, {A, &Found->second, BytesOf(A->Origin->getType())},
                      Size, Threads))
      return Problem;
  }
  dropOverruns(F, Size);
  if (Refusal Problem = proveOwnership(F, Size, Width))
    return Problem;
  return F.Of.IsScoped ? std::nullopt : proveNothingCarried(F, Size, Threads);
}

bool warp::isFill(const BlockAccess &T, int Width, int WordBytes) {
  const auto *Store = dyn_cast_or_null<BinaryOperator>(T.Made->Writer);
  if (!T.Made->IsWrite || !Store || Store->getOpcode() != BO_Assign ||
      !isLiteralArithmetic(*Store->getRHS()) || T.Bytes != WordBytes ||
      T.Threads.size() % Width)
    return false;
  return llvm::all_of(llvm::seq(T.Threads.size()), [&](size_t Thread) {
    const ThreadAccess &Own = T.Threads[Thread],
                       &First = T.Threads[Thread / Width * Width];
    return Own.Guard.is(1) && Own.isExact() &&
           Own.First == First.First + int(Thread % Width) * WordBytes;
  });
}
