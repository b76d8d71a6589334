// The functions that the driver gives to kernels: `printf` and `assert`.

#include "Device/Access.h"
#include "Device/Block.h"
#include "Device/Grid.h"
#include "Instructions/Instructions.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"
#include <cstdio>
#include <cstring>

using namespace llvm;

namespace culoom::sim {
namespace {

/// One lane's side of a call.
class Caller {
public:
  Caller(Warp &W, const Inst &I, unsigned Lane) : W(W), I(I), Lane(Lane) {}

  uint64_t read(uint64_t Address, uint32_t Size) const {
    uint64_t Value = 0;
    std::memcpy(&Value, resolveOne(W, Lane, Address, Size), Size);
    return Value;
  }

  uint64_t argument(unsigned Index) const {
    return read(frame() + I.Arguments[Index].Offset, I.Arguments[Index].Size);
  }

  std::string string(uint64_t Address) const {
    std::string Text;
    while (char C = char(read(Address + Text.size(), 1)))
      Text += C;
    return Text;
  }

  void setResult(int32_t Value) const {
    for (const Span &Result : I.Results)
      std::memcpy(resolveOne(W, Lane, frame() + Result.Offset, sizeof Value,
                             Direction::Store),
                  &Value, sizeof Value);
  }

private:
  uint64_t frame() const { return W[I.Ops[0]][Lane]; }

  Warp &W;
  const Inst &I;
  unsigned Lane;
};

/// Formats `vprintf`'s arguments, each of which is aligned to its size.
class Formatter {
public:
  explicit Formatter(const Caller &From) : From(From), Next(From.argument(1)) {}

  /// Prints the conversion that \p Rest starts with, and drops it.
  void convert(StringRef &Rest, raw_ostream &Out);
  int32_t count() const { return Count; }

private:
  uint64_t take(uint32_t Size) {
    ++Count;
    Next = alignTo(Next, Size) + Size;
    return From.read(Next - Size, Size);
  }

  const Caller &From;
  uint64_t Next;
  int32_t Count = 0;
};

} // namespace

void Formatter::convert(StringRef &Rest, raw_ostream &Out) {
  const size_t End = Rest.find_first_not_of("-+ #0123456789.*hlzjt");
  const char Kind = End < Rest.size() ? Rest[End] : '\0';
  const StringRef Flags = Rest.substr(0, End);
  Rest = Rest.substr(Flags.size() + 1);

  std::string Spec = "%";
  for (char C : Flags)
    Spec += C == '*' ? itostr(int32_t(take(4))) : std::string(1, C);
  Spec += Kind;
  const bool IsLong = Flags.find_first_of("lzjt") != StringRef::npos;
  if (Kind == '%')
    Out << '%';
  else if (StringRef("diouxXc").contains(Kind) && IsLong)
    Out << format(Spec.c_str(), take(8));
  else if (StringRef("diouxXc").contains(Kind))
    Out << format(Spec.c_str(), uint32_t(take(4)));
  else if (StringRef("fFeEgGaA").contains(Kind))
    Out << format(Spec.c_str(), std::bit_cast<double>(take(8)));
  else if (Kind == 'p')
    Out << format(Spec.c_str(), reinterpret_cast<void *>(take(8)));
  else if (Kind != 's')
    unimplemented("the printf conversion " + Spec);
  else if (uint64_t Address = take(8))
    Out << format(Spec.c_str(), From.string(Address).c_str());
  else
    Out << "(null)";
}

static void print(Warp &W, const Inst &I) {
  for (unsigned Lane : bitsOf(W.Mask)) {
    const Caller From(W, I, Lane);
    const std::string Format = From.string(From.argument(0));
    Formatter Arguments(From);
    SmallString<128> Text;
    raw_svector_ostream Out(Text);
    for (StringRef Rest = Format; !Rest.empty();) {
      StringRef Plain = Rest.substr(0, Rest.find('%'));
      Out << Plain;
      Rest = Rest.drop_front(Plain.size());
      if (Rest.consume_front("%"))
        Arguments.convert(Rest, Out);
    }
    printFromDevice(Text);
    From.setResult(Arguments.count());
  }
}

static void failAssertion(Warp &W, const Inst &I) {
  const Dim3 &Block = W.Owner.Index;
  for (unsigned Lane : bitsOf(W.Mask)) {
    const Caller From(W, I, Lane);
    const Dim3 &Thread = W.Threads[Lane].Index;
    std::fprintf(
        stderr,
        "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] "
        "Assertion `%s` failed.\n",
        From.string(From.argument(1)).c_str(), unsigned(From.argument(2)),
        From.string(From.argument(3)).c_str(), Block[0], Block[1], Block[2],
        Thread[0], Thread[1], Thread[2], From.string(From.argument(0)).c_str());
  }
  W.Launch.Aborted = Abort::Assertion;
  W.exit();
}

Handler builtinFunction(StringRef Name) {
  return StringSwitch<Handler>(Name)
      .Case("vprintf", print)
      .Case("__assertfail", failAssertion)
      .Default(nullptr);
}

} // namespace culoom::sim
