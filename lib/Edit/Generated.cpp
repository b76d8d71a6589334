//===- Generated.cpp - Generated text in the user's file ------------------===//

#include "culoom/Edit/Generated.h"
#include "culoom/Edit/Excerpt.h"
#include "clang/AST/DeclBase.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Format/Format.h"
#include "clang/Lex/Lexer.h"

using namespace clang;
using namespace culoom;

static constexpr StringRef Begins = "// culoom-begin(",
                           Replaces = "// culoom-replaces(",
                           Version = "1): ", Ends = "// culoom-end",
                           ByteOrderMark = "\xEF\xBB\xBF";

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
    if (Comment.starts_with(Begins) || Comment.starts_with(Replaces)) {
      // What one pass generates may hold another's.
      if (Depth++ > 0 && Open.starts_with(Replaces))
        continue;
      if (!Open.empty())
        break;
      if (!Comment.split('(').second.starts_with(Version))
        return Broken("this text was generated in a format that this release "
                      "of culoom doesn't know",
                      Offset);
      Open = Comment;
    } else if (Comment == Ends) {
      if (Open.empty())
        return Broken("this ends generated text that never began", Offset);
      if (--Depth > 0)
        continue;
      Result.Text += File.slice(Copied, Open.begin() - File.begin());
      const StringRef Rest = File.substr(End);
      const size_t LineEnd = std::min(Rest.find('\n'), Rest.size() - 1) + 1;
      if (Open.starts_with(Replaces))
        Result.Text += (Open.drop_front(Replaces.size() + Version.size()) +
                        File.slice(Offset + Ends.size(), End + LineEnd))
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

FileEditor::FileEditor(const SourceManager &Sources, FileID File,
                       StringRef Path,
                       std::shared_ptr<const format::FormatStyle> Style)
    : Sources(&Sources), File(File), Path(Path),
      Text(Sources.getBufferData(File)), Style(std::move(Style)) {}

llvm::Expected<FileEditor> FileEditor::create(const SourceManager &Sources,
                                              FileID File, StringRef Path) {
  llvm::Expected<format::FormatStyle> Style =
      format::getStyle("file", Path, "LLVM", "", nullptr,
                       /*AllowUnknownOptions=*/true);
  if (!Style)
    return Style.takeError();
  if (Style->DisableFormat)
    *Style = format::getLLVMStyle();
  Style->LineEnding = format::FormatStyle::LE_LF;
  Style->InsertNewlineAtEOF = false;
  return FileEditor(Sources, File, Path,
                    std::make_shared<format::FormatStyle>(std::move(*Style)));
}

size_t FileEditor::lineStart(size_t Offset) const {
  return std::max(Text.rfind('\n', Offset) + 1,
                  Text.starts_with(ByteOrderMark) ? ByteOrderMark.size() : 0);
}

SourceLocation FileEditor::placeBefore(const Decl &D) const {
  size_t Offset =
      Sources->getFileOffset(Sources->getExpansionLoc(D.getBeginLoc()));
  // A declaration's range leaves out some attributes and empty macros.
  while (Text.take_front(Offset).rtrim(" \t").ends_with("]]") &&
         Text.take_front(Offset).contains("[["))
    Offset = Text.take_front(Offset).rfind("[[");
  if (Text.slice(lineStart(Offset), Offset).find_first_of(";{}/") ==
      StringRef::npos)
    for (Offset = lineStart(Offset); Offset > lineStart(0);) {
      size_t Above = lineStart(Offset - 1);
      const StringRef Line = Text.slice(Above, Offset).trim();
      if (const size_t Opening = Text.take_front(Offset).rfind("/*");
          Line.ends_with("*/") && Opening != StringRef::npos &&
          Opening == lineStart(Opening))
        Above = lineStart(Opening);
      else if (Line == Ends ||
               (!(Line.starts_with("//") && !Line.contains("*/")) &&
                !(Line.starts_with("[[") && Line.ends_with("]]"))))
        break;
      Offset = Above;
    }
  return Sources->getComposedLoc(File, Offset);
}

std::string FileEditor::format(StringRef Code, StringRef Indent) const {
  format::FormatStyle Narrower = *Style;
  if (Narrower.ColumnLimit > 2 * Indent.size())
    Narrower.ColumnLimit -= Indent.size();
  const std::string Formatted = llvm::cantFail(tooling::applyAllReplacements(
      Code, format::reformat(Narrower, Code, tooling::Range(0, Code.size()))));
  std::string Result;
  for (const StringRef Line : llvm::split(StringRef(Formatted).trim(), '\n'))
    Result += (Line.empty() ? "" : Indent + Line).str() + "\n";
  return Result;
}

void FileEditor::insert(SourceLocation At, StringRef Remark, StringRef Code) {
  const unsigned Offset = Sources->getFileOffset(At);
  std::string &New = Changes[Offset].second;
  if (New.empty() && Offset != lineStart(Offset))
    New = "\n";
  New +=
      (Begins + Version + Remark + "\n" + format(Code, "") + Ends + "\n").str();
}

// The runtime uses no name in capitals alone, so those can stay.
std::string culoom::includeRuntime(const MacroRecord &Macros, SourceLocation At,
                                   StringRef Header) {
  std::string Before, After;
  for (const std::string &Name : Macros.definedAt(At))
    if (!Name.starts_with("_") && llvm::any_of(Name, llvm::isLower)) {
      Before +=
          "#pragma push_macro(" + quoted(Name) + ")\n#undef " + Name + "\n";
      After += "#pragma pop_macro(" + quoted(Name) + ")\n";
    }
  return Before + "#include <culoom/" + Header.str() + ">\n" + After;
}

void FileEditor::define(const Decl &Outermost, const Decl &TopLevel,
                        const MacroRecord &Macros, StringRef Header,
                        StringRef Remark, std::string Code) {
  const SourceLocation At = placeBefore(Outermost), Top = placeBefore(TopLevel);
  if (Outermost.getLexicalDeclContext()->isExternCContext())
    Code = "extern \"C++\" {\n" + Code + "}\n";
  if (Included.emplace(&TopLevel, Header).second) {
    if (Top == At)
      Code.insert(0, includeRuntime(Macros, Top, Header));
    else
      insert(Top, "generated", includeRuntime(Macros, Top, Header));
  }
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
  const auto IndentAt = [&](size_t Offset) {
    return Text.substr(lineStart(Offset)).take_while([](char C) {
      return C == ' ' || C == '\t';
    });
  };
  const StringRef Indent =
      std::ranges::max(IndentAt(Next), IndentAt(Begin), {}, &StringRef::size);
  const bool EndsLine = Rest.ltrim(" \t\r").starts_with("\n");
  edit({Begin, unsigned(EndsLine ? Written.size() : Next - Begin),
        (Replaces + Version + OneLine + "\n" + format(Code, Indent) + Indent +
         Ends + (EndsLine ? "" : "\n" + Indent.str()))
            .str()});
}

void FileEditor::edit(const TextEdit &Change) {
  Changes[Change.Offset].first += Change.Length;
  Changes[Change.Offset].second += Change.Text;
}

llvm::Expected<tooling::Replacements> FileEditor::replacements() const {
  const StringRef LineEnd = Text.detectEOL() == "\r\n" ? "\r\n" : "\n";
  tooling::Replacements All;
  for (const auto &[Offset, Change] : Changes)
    if (llvm::Error Conflict = All.add(tooling::Replacement(
            Path, Offset, Change.first,
            llvm::join(llvm::to_vector(llvm::split(Change.second, '\n')),
                       LineEnd))))
      return Conflict;
  return All;
}
