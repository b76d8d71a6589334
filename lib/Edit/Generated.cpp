//===- Generated.cpp - Generated text in the user's file ------------------===//

#include "culoom/Edit/Generated.h"
#include "culoom/Basic/FileKind.h"
#include "culoom/Basic/Text.h"
#include "culoom/Edit/SourceRewriter.h"
#include "clang/AST/DeclBase.h"
#include "clang/AST/Stmt.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Format/Format.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;
using namespace culoom;

static constexpr StringRef Replaces = "// culoom-replaces(", Version = "1): ";

Stripped culoom::stripGenerated(StringRef File) {
  Stripped Result;
  const std::string Buffer = File.str();
  Lexer Raw(SourceLocation(), format::getFormattingLangOpts(), Buffer.data(),
            Buffer.data(), Buffer.data() + Buffer.size());
  Raw.SetCommentRetentionState(true);
  size_t Copied = 0, Counted = 0;
  unsigned Line = 1, Depth = 0;
  StringRef Open;
  const auto Broken = [&](StringRef Problem, size_t Offset) {
    return Stripped{Buffer, {}, Problem.str(), unsigned(Offset)};
  };
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    if (Next.isNot(tok::comment))
      continue;
    const size_t End = Raw.getCurrentBufferOffset();
    const StringRef Comment = File.slice(End - Next.getLength(), End).rtrim();
    const size_t Offset = Comment.begin() - File.begin();
    if (Comment.starts_with(BeginMarker) || Comment.starts_with(Replaces)) {
      // Markers nest where one round's output holds a directive for the next.
      if (Depth++ > 0)
        continue;
      if (!Comment.split('(').second.starts_with(Version))
        return Broken("this text was generated in a format that this release "
                      "of culoom doesn't know",
                      Offset);
      Open = Comment;
    } else if (Comment == EndMarker) {
      if (Open.empty())
        return Broken("this ends generated text that never began", Offset);
      if (--Depth > 0)
        continue;
      Result.Text += File.slice(Copied, Open.begin() - File.begin());
      const StringRef Rest = File.substr(End);
      const size_t LineEnd = std::min(Rest.find('\n'), Rest.size() - 1) + 1;
      if (Open.starts_with(Replaces))
        Result.Text += (Open.drop_front(Replaces.size() + Version.size()) +
                        File.slice(Offset + EndMarker.size(), End + LineEnd))
                           .str();
      Copied = End + LineEnd;
      Line += File.slice(Counted, Copied).count('\n');
      Counted = Copied;
      Result.Lines.emplace_back(Result.Text.size(), Line);
      Open = "";
    }
  }
  if (!Open.empty())
    return Broken("this generated text has no 'culoom-end'",
                  Open.begin() - File.begin());
  Result.Text += File.substr(Copied);
  return Result;
}

FileEditor::FileEditor(const MacroRecord &Macros, FileID File,
                       std::shared_ptr<const format::FormatStyle> Style)
    : Macros(&Macros), Sources(&Macros.PP.getSourceManager()), File(File),
      Text(Sources->getBufferData(File)), Style(std::move(Style)) {}

llvm::Expected<FileEditor> FileEditor::create(const MacroRecord &Macros,
                                              FileID File,
                                              std::optional<StringRef> Path) {
  if (!Path)
    return FileEditor(Macros, File, nullptr);
  llvm::Expected<format::FormatStyle> Style =
      format::getStyle("file", *Path, "LLVM", "", nullptr,
                       /*AllowUnknownOptions=*/true);
  if (!Style)
    return Style.takeError();
  if (Style->DisableFormat)
    *Style = format::getLLVMStyle();
  Style->LineEnding = format::FormatStyle::LE_LF;
  Style->InsertNewlineAtEOF = false;
  return FileEditor(Macros, File,
                    std::make_shared<format::FormatStyle>(std::move(*Style)));
}

/// clang-format searches for a statement's best line breaks, in time and memory
/// that grow much faster than the statement. A longer statement keeps its
/// lines.
static constexpr size_t MaxBrokenStatement = 3000;

static TracedText reformatted(const TracedText &Code,
                              format::FormatStyle Style) {
  if (llvm::any_of(llvm::split(Code.Text, ';'), [](StringRef Statement) {
        return Statement.size() > MaxBrokenStatement;
      }))
    Style.ColumnLimit = 0;
  TracedText Result("");
  Result.Crossings = Code.Crossings;
  ArrayRef<TracedText::Origin> Origins = Code.Origins;
  unsigned Done = 0;
  const auto CopyUpTo = [&](unsigned End) {
    for (; !Origins.empty() && Origins[0].Offset < End; Origins.consume_front())
      if (Origins[0].Offset >= Done)
        Result.Origins.push_back(
            {unsigned(Result.Text.size()) + Origins[0].Offset - Done,
             Origins[0].Loc});
    Result.Text.append(Code.Text, Done, End - Done);
  };
  for (const tooling::Replacement &Each : format::reformat(
           Style, Code.Text, tooling::Range(0, Code.Text.size()))) {
    CopyUpTo(Each.getOffset());
    Result.Text += Each.getReplacementText();
    Done = Each.getOffset() + Each.getLength();
  }
  CopyUpTo(Code.Text.size());
  return Result;
}

std::string FileEditor::format(StringRef Code, StringRef Indent) const {
  if (!Style)
    return Code.trim().str() + "\n";
  format::FormatStyle Narrower = *Style;
  if (Narrower.ColumnLimit > 2 * Indent.size())
    Narrower.ColumnLimit -= Indent.size();
  const std::string Formatted =
      reformatted(TracedText(Code), Narrower).tagged();
  std::string Result;
  for (const StringRef Line : llvm::split(StringRef(Formatted).trim(), '\n'))
    Result += (Line.empty() ? "" : Indent + Line).str() + "\n";
  return Result;
}

std::string FileEditor::shielded(StringRef Code, unsigned Offset) const {
  return shieldFromMacros(Code, *Macros, Sources->getComposedLoc(File, Offset));
}

StringRef FileEditor::indentAt(size_t Offset) const {
  return Text.substr(lineStart(Text, Offset)).take_while([](char C) {
    return C == ' ' || C == '\t';
  });
}

size_t FileEditor::afterToken(SourceLocation Last) const {
  return Sources->getFileOffset(
      Lexer::getAsCharRange(Sources->getExpansionRange(Last), *Sources,
                            Macros->PP.getLangOpts())
          .getEnd());
}

void FileEditor::insertAt(size_t Offset, StringRef Remark, StringRef Code,
                          StringRef Indent) {
  std::string &New = Changes[Offset].second;
  if (New.empty() && Offset != lineStart(Text, Offset))
    New = "\n";
  New += (BeginMarker + Version + Remark + "\n" +
          format(shielded(Code, Offset), Indent) + EndMarker + "\n")
             .str();
}

void FileEditor::insert(SourceLocation At, StringRef Remark, StringRef Code) {
  insertAt(Sources->getFileOffset(At), Remark, Code, "");
}

void FileEditor::insertBefore(SourceLocation At, StringRef Remark,
                              StringRef Code) {
  const size_t Offset = Sources->getFileOffset(At),
               Start = lineStart(Text, Offset);
  const StringRef Indent = indentAt(Offset);
  if (Start + Indent.size() == Offset)
    return insertAt(Start, Remark, Code, Indent);
  // The statement moves to a line of its own, where a later run finds it.
  insertAt(Offset, Remark, Code, Indent);
  Changes[Offset].second += Indent;
}

void FileEditor::insertAfter(SourceLocation Last, StringRef Remark,
                             StringRef Code) {
  size_t Offset = afterToken(Last);
  const StringRef Rest = Text.slice(Offset, Text.find('\n', Offset));
  if (Rest.trim().empty() || Rest.ltrim().starts_with("//"))
    Offset += Rest.size() + 1;
  insertAt(Offset, Remark, Code, "");
}

void FileEditor::insertInBlock(const CompoundStmt &Block, StringRef Remark,
                               StringRef Code) {
  insertAfter(Block.getLBracLoc(), Remark, Code);
}

void FileEditor::replaceGenerated(SourceRange Tokens, StringRef Code) {
  const size_t Begin =
                   lineStart(Text, Sources->getFileOffset(Tokens.getBegin())),
               End = afterToken(Tokens.getEnd());
  add({unsigned(Begin), unsigned(End - Begin),
       StringRef(
           format(shielded(Code, Begin), indentAt(Text.find('\n', Begin) + 1)))
           .rtrim()
           .str()});
}

/// Whether an earlier round has included \p Header in the generated text that
/// ends at \p Offset.
bool FileEditor::isIncludedAbove(size_t Offset, StringRef Header) const {
  const StringRef Above = Text.take_front(Offset);
  const size_t Line = Above.rfind(("<culoom/" + Header + ">").str());
  return Line != StringRef::npos &&
         Above.take_front(Line).rfind(BeginMarker) != StringRef::npos &&
         stripGenerated(Above.substr(Above.take_front(Line).rfind(BeginMarker)))
             .Text.empty();
}

/// Whether each build that compiles \p Later compiles \p Earlier too.
static bool dominates(SourceLocation Earlier, SourceLocation Later,
                      const Preprocessor &PP) {
  if (Later < Earlier)
    return false;
  const std::vector<Token> Between = rawTokens(Earlier, Later, PP);
  int Depth = 0;
  for (const auto [Hash, Name] :
       llvm::zip(Between, ArrayRef(Between).drop_front(!Between.empty()))) {
    if (Hash.isNot(tok::hash) || !Hash.isAtStartOfLine() ||
        Name.isNot(tok::raw_identifier))
      continue;
    const StringRef Word = Name.getRawIdentifier();
    if (Depth == 0 && (Word == "endif" || Word.starts_with("el")))
      return false;
    Depth += Word.starts_with("if") - (Word == "endif");
  }
  return true;
}

std::string culoom::withCxxLinkage(const Decl &Beside,
                                   const std::string &Code) {
  return Beside.getLexicalDeclContext()->isExternCContext()
             ? "extern \"C++\" {\n" + Code + "}\n"
             : Code;
}

// Each function of a header may be rewritten by another run, so it has its own
// include.
bool FileEditor::claimInclude(SourceLocation At, StringRef Header) {
  const bool IsSource =
      kindOfFile(Sources->getFilename(At)) != FileKind::Header &&
      File == Sources->getMainFileID();
  const auto Serves = [&](SourceLocation Old) {
    return Old == At || (IsSource && dominates(Old, At, Macros->PP));
  };
  std::vector<SourceLocation> &Places = Included[Header.str()];
  if (Places.empty() && IsSource)
    for (const Token &Each :
         rawTokens(Sources->getLocForStartOfFile(File), At, Macros->PP))
      if (Each.is(tok::hash) &&
          Text.substr(Sources->getFileOffset(Each.getLocation()))
              .starts_with(("#include <culoom/" + Header + ">").str()))
        Places.push_back(Each.getLocation());
  const bool IsNeeded = llvm::none_of(llvm::reverse(Places), Serves) &&
                        !isIncludedAbove(Sources->getFileOffset(At), Header);
  Places.push_back(At);
  return IsNeeded;
}

void FileEditor::define(const Decl &Outermost, const Decl &TopLevel,
                        ArrayRef<StringRef> Headers, StringRef Remark,
                        std::string Code) {
  const SourceLocation At = placeBefore(Outermost), Top = placeBefore(TopLevel);
  if (!Code.empty())
    Code = withCxxLinkage(Outermost, Code);
  for (const StringRef Header : Headers) {
    if (!claimInclude(Top, Header))
      continue;
    if (Top == At)
      Code.insert(0, includeRuntime(*Macros, Top, Header));
    else
      insert(Top, "generated", includeRuntime(*Macros, Top, Header));
  }
  if (!Code.empty())
    insert(At, Remark, Code);
}

void FileEditor::replaceDirective(CharSourceRange Range, StringRef Code) {
  const unsigned Begin = Sources->getFileOffset(Range.getBegin());
  const StringRef Written =
      Text.slice(Begin, Sources->getFileOffset(Range.getEnd())).rtrim();
  std::string OneLine;
  for (StringRef Line : llvm::split(Written, '\n')) {
    Line = Line.trim();
    Line.consume_back("\\");
    OneLine += (OneLine.empty() ? "" : " ") + Line.rtrim().str();
  }
  // Pragmas often stand at the margin, so the next statement sets the indent.
  const StringRef Rest = Text.substr(Begin + Written.size());
  const size_t Next = Text.size() - Rest.ltrim().size();
  const StringRef Indent =
      std::ranges::max(indentAt(Next), indentAt(Begin), {}, &StringRef::size);
  const bool EndsLine = Rest.ltrim(" \t\r").starts_with("\n");
  add({Begin, unsigned(EndsLine ? Written.size() : Next - Begin),
       (Replaces + Version + OneLine + "\n" +
        (Code.empty() ? "" : format(shielded(Code, Begin), Indent)) + Indent +
        EndMarker + (EndsLine ? "" : "\n" + Indent.str()))
           .str()});
}

void FileEditor::edit(const TextEdit &Change) {
  add({Change.Offset, Change.Length, shielded(Change.Text, Change.Offset)});
}

void FileEditor::add(const TextEdit &Change) {
  Changes[Change.Offset].first += Change.Length;
  Changes[Change.Offset].second += Change.Text;
}

llvm::Expected<std::vector<FileChange>> FileEditor::changes() const {
  std::vector<FileChange> All;
  for (const auto &[Offset, Change] : Changes) {
    if (!All.empty() && Offset < All.back().Offset + All.back().Length)
      return llvm::createStringError("two of its edits overlap");
    All.push_back({Offset, Change.first,
                   TracedText(withLineEndsOf(Text, Change.second))});
  }
  return All;
}
