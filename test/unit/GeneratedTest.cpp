#include "culoom/Edit/Generated.h"
#include <gtest/gtest.h>

using namespace culoom;

TEST(GeneratedTest, StrippingRestoresTheDirective) {
  const Stripped Result = stripGenerated("a\r\n"
                                         "// culoom-begin(1): generated\r\n"
                                         "struct s {};\r\n"
                                         "// culoom-end\r\n"
                                         " // culoom-replaces(1): #pragma x\r\n"
                                         "  if (run()) {} else\r\n"
                                         "  // culoom-end\r\n"
                                         "b");
  EXPECT_EQ(Result.Text, "a\r\n #pragma x\r\nb");
  const std::vector<std::pair<unsigned, unsigned>> Lines{{3, 5}, {15, 8}};
  EXPECT_EQ(Result.Lines, Lines);
}

TEST(GeneratedTest, AMarkerInAStringIsText) {
  const char *Text = "auto s = R\"(\n// culoom-begin(1): x\n)\";\n";
  EXPECT_EQ(stripGenerated(Text).Text, Text);
  EXPECT_EQ(stripGenerated(Text).Problem, "");
}

TEST(GeneratedTest, BrokenMarkersAreFound) {
  EXPECT_EQ(stripGenerated("x\n// culoom-begin(1): y\nz").ProblemOffset, 2U);
  EXPECT_EQ(stripGenerated("xx\n// culoom-end\n").ProblemOffset, 3U);
  EXPECT_NE(stripGenerated("// culoom-begin(2): y\n// culoom-end\n").Problem,
            "");
}
