//===- Lines.cpp - Naming the user's lines in a copy ----------------------===//
//
// The user's text keeps its line, and new text has the line where it was put. A
// generated kernel stands far from its loop. In a kernel, a line that repeats a
// line of the region gets that line's number, and any other line gets the
// directive's.
//
//===----------------------------------------------------------------------===//

#include "Run/Lines.h"
#include "culoom/Basic/Text.h"
#include "culoom/Driver/Scan.h"
#include "culoom/Edit/Generated.h"
#include "culoom/Edit/SourceRewriter.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace culoom;
using namespace culoom::driver;

/// \p Line without blanks, subscripts and the suffixes of names. So `x[i]`
/// equals `x_i`, which stands for it in a kernel.
static std::string skeleton(StringRef Line) {
  std::string Result;
  int Depth = 0;
  bool IsInSuffix = false;
  for (const char Each : Line.split("//").first) {
    IsInSuffix = Each == '_' || (IsInSuffix && isAlnum(Each));
    Depth += Each == '[';
    if (Depth <= 0 && !IsInSuffix && !isSpace(Each))
      Result += Each;
    Depth -= Each == ']';
  }
  return Result;
}

namespace {

/// The code under one directive.
struct Original {
  unsigned Directive;
  /// Each line's offset and skeleton.
  std::vector<std::pair<unsigned, std::string>> Lines = {};

  /// The offset of the line that \p Generated repeats. The passes may replace
  /// operands, so it is enough that both assign to the same thing.
  std::optional<unsigned> find(StringRef Generated) const {
    // A short lambda has its statement on the line of its parameters.
    if (const StringRef Inner = Generated.rsplit(") { ").second;
        Inner.contains("; }"))
      Generated = Inner.split(" }").first;
    const std::string Whole = skeleton(Generated);
    const StringRef Target = StringRef(Whole).take_front(Whole.find('=') + 1);
    for (const StringRef Part : {StringRef(Whole), Target})
      for (const auto &[Offset, Line] : Lines) {
        const size_t At = Line.find(Part);
        if (any_of(Part, isAlpha) && At != std::string::npos &&
            (At == 0 || StringRef("){;").contains(Line[At - 1])))
          return Offset;
      }
    return std::nullopt;
  }
};

class LineFinder {
public:
  LineFinder(const Revision &Text, ArrayRef<Span> Directives) : Text(Text) {
    const StringRef Base = Text.base();
    for (const StringRef Line : split(Base, '\n'))
      Starts.push_back(Line.begin() - Base.begin());
    for (const Span &Each : Directives) {
      Original &Region = Regions.emplace_back(Original{Each.Begin});
      for (const StringRef Line :
           split(Base.slice(Each.End, Base.find('\n', Each.RegionEnd)), '\n'))
        Region.Lines.emplace_back(Line.begin() - Base.begin(), skeleton(Line));
    }
  }

  /// The user's line for that of the text at \p Offset. Offsets must ascend.
  unsigned lineOf(unsigned Offset) {
    const StringRef Whole = Text.text();
    const StringRef Passed = Whole.slice(Last, Offset);
    const bool Continues = !StringRef(";{}").contains(
        Passed.rtrim().empty() ? ';' : Passed.rtrim().back());
    if (const size_t Start = Passed.rfind(BeginMarker);
        Start != StringRef::npos)
      enterBlock(Last + Start);
    // The copy of a region with host statements runs in place of the original.
    else if (Whole.slice(Offset, Whole.find('\n', Offset))
                 .contains("culoom::enter("))
      enterBlock(Offset);
    Last = Offset;
    if (!Current || Offset >= BlockEnd || !Text.authorOf(Offset))
      Found = Text.origin(Offset);
    else
      Found = Current->find(Whole.slice(Offset, Whole.find('\n', Offset)))
                  .value_or(Continues && Found >= Current->Directive
                                ? Found
                                : Current->Directive);
    return upper_bound(Starts, Found) - Starts.begin();
  }

private:
  /// A block comes from the region that it repeats most of.
  void enterBlock(size_t Start) {
    BlockEnd = Text.text().find(EndMarker, Start);
    const auto Lines =
        split(StringRef(Text.text()).slice(Start, BlockEnd), '\n');
    const unsigned Place = Text.origin(Start);
    Current = nullptr;
    long Best = -1;
    for (const Original &Each : Regions)
      if (const long Repeats = count_if(
              Lines,
              [&](StringRef Line) { return Each.find(Line).has_value(); });
          Each.Lines.back().first >= Place && Repeats > Best)
        std::tie(Current, Best) = std::pair(&Each, Repeats);
  }

  const Revision &Text;
  std::vector<unsigned> Starts;
  std::vector<Original> Regions;
  const Original *Current = nullptr;
  size_t Last = 0, BlockEnd = 0;
  unsigned Found = 0;
};

} // namespace

std::string culoom::driver::withLineDirectives(const Revision &Text,
                                               StringRef Name,
                                               ArrayRef<Span> Directives) {
  const StringRef Whole = Text.text();
  LineFinder Finder(Text, Directives);
  std::string Result = "#line 1 " + quoted(Name) + "\n";
  size_t Copied = lineStart(Whole, 0);
  // The line that the compiler would give the next one, if that is known, and
  // what the user's own #line adds.
  long Presumed = 1, Shift = 0;
  bool IsKnown = true;
  const auto CopyTo = [&](size_t End) {
    const StringRef Part = Whole.slice(std::exchange(Copied, End), End);
    Result += Part;
    Presumed += Part.count('\n');
  };
  for (const SourceLine &Line : sourceLines(Whole)) {
    const size_t Start = lineStart(Whole, Line.Begin);
    const long Own = Finder.lineOf(Line.Begin);
    // The line may start in a comment.
    if (Start < Copied || !Whole.slice(Start, Line.Begin).trim().empty())
      continue;
    CopyTo(Start);
    if (!IsKnown || Presumed != Own + Shift)
      Result += "#line " + std::to_string(Own + Shift) + "\n";
    Presumed = Own + Shift;
    IsKnown = true;

    long Number = 0;
    if (StringRef Digits = Line.Keyword == "line" ? Line.Rest : Line.Keyword;
        !Digits.consumeInteger(10, Number)) {
      Shift = Number - Own - 1;
      Presumed = Number - 1;
    } else if (Line.Keyword.starts_with("el") || Line.Keyword == "endif") {
      // The compiler may have skipped a #line.
      IsKnown = false;
    }
  }
  CopyTo(Whole.size());
  return Result;
}
