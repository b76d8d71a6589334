#include "culoom/Driver/Draft.h"
#include <gtest/gtest.h>
#include <random>

using namespace culoom::driver;

TEST(RevisionTest, AnyStepsFoldIntoChangesToTheBase) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed)
  std::mt19937 Random(1);
  for (int Trial = 0; Trial < 500; ++Trial) {
    Revision Text("a\nbc\ndef\nghij");
    std::string Expected = Text.base();
    for (int Step = 0; Step < 5; ++Step) {
      const unsigned Offset = Random() % (Expected.size() + 1);
      const unsigned Length =
          std::min<unsigned>(Random() % 3, Expected.size() - Offset);
      const std::string New(Random() % 3, char('0' + Step));
      ASSERT_TRUE(Text.apply(Change{Offset, Length, New}));
      Expected.replace(Offset, Length, New);
    }
    ASSERT_EQ(Text.text(), Expected);
    for (const auto &Changes : {Text.changes().vec(), Text.minimal()}) {
      Revision Again(Text.base());
      ASSERT_TRUE(Again.apply(Changes));
      ASSERT_EQ(Again.text(), Expected);
    }
    for (unsigned Offset = 0; Offset < Expected.size(); ++Offset)
      ASSERT_TRUE(Text.authorOf(Offset) ||
                  Text.base()[Text.origin(Offset)] == Expected[Offset]);
  }
}

TEST(RevisionTest, OverlapsAreRefused) {
  Revision Text("abcdef");
  EXPECT_FALSE(Text.apply({{1, 3, "x"}, {2, 0, "y"}}));
  EXPECT_FALSE(Text.differs());
}

TEST(RevisionTest, ADraftTracesADirectiveIntoItsMarker) {
  const std::string File =
      "// culoom-begin(1): x\r\nint a;\r\n// culoom-end\r\nvoid f() {\r\n"
      "  // culoom-replaces(1): #pragma culoom map_reduce\r\n  if (a) ; "
      "else\r\n"
      "  // culoom-end\r\n  for (;;);\r\n}\r\n// culoom-begin(1): y\r\n// "
      "culoom-end";
  const Draft Own("f.cu", "/f.cu", File);
  const std::string &Stripped = Own.Rewritten.text();
  EXPECT_EQ(
      Stripped,
      "void f() {\r\n  #pragma culoom map_reduce\r\n  for (;;);\r\n}\r\n");
  for (const char *Word : {"void", "#pragma", "for"})
    EXPECT_EQ(Own.origin(Stripped.find(Word)), File.find(Word));
}
