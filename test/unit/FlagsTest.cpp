#include "culoom/Driver/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include <gtest/gtest.h>

using namespace culoom::driver;

static std::string translated(const std::vector<std::string> &Given,
                              OtherFlags Others = OtherFlags::Clang,
                              Flag::Reader Program = Flag::Clang) {
  auto Read = readArguments(Given);
  return Read
             ? llvm::join(flagsFor(Program, translateFlags(*Read, Others)), " ")
             : llvm::toString(Read.takeError());
}

TEST(FlagsTest, ListsAreSplit) {
  EXPECT_EQ(translated({"-DA=1,B=2", "-D", "C=f(1\\,2)", "-Ia,b"}),
            "-DA=1 -DB=2 -DC=f(1,2) -Ia -Ib");
}

TEST(FlagsTest, NvccSpellingsBecomeClangs) {
  EXPECT_EQ(translated({"-isystem=dir", "--std", "c++20", "-G", "-rdc=true"}),
            "-std=c++20 -isystemdir -D__CUDACC_DEBUG__ -fgpu-rdc");
  EXPECT_EQ(translated({"-gencode", "arch=compute_90a,code=sm_90a"}), "");
  EXPECT_EQ(translated({"-Xcompiler", "-fPIC,-DHOST -Wall"}), "-DHOST");
}

TEST(FlagsTest, WhatOnlyBuildsIsDropped) {
  EXPECT_EQ(translated({"-c", "-o", "a.o", "-lcublas", "-lineinfo", "-ccbin",
                        "g++", "-Werror", "all-warnings", "-arch=native"}),
            "");
}

TEST(FlagsTest, ClangsOwnPassThrough) {
  EXPECT_EQ(translated({"-Werror", "--cuda-gpu-arch=sm_80", "-fno-rtti"}),
            "--cuda-gpu-arch=sm_80 -fno-rtti");
}

TEST(FlagsTest, AMissingValueIsAnError) {
  EXPECT_EQ(translated({"-I"}), "'-I' needs a value");
}

TEST(FlagsTest, QuotesKeepCommas) {
  EXPECT_EQ(translated({"-DA=\"x, y\",B", "-I\"a,b\""}),
            "-DA=\"x, y\" -DB -Ia,b");
}

TEST(FlagsTest, ForwardedFlagsAreTheHostCompilers) {
  EXPECT_EQ(
      translated({"-fno-gnu-unique", "-iquote", "q", "-fopenmp", "-pthread",
                  "a.cu", "-Xcompiler=-isystem,s,-include,h.h"},
                 OtherFlags::HostCompiler),
      "-iquoteq -pthread -isystems --include=h.h");
}

TEST(FlagsTest, TheOrderIsNvccs) {
  EXPECT_EQ(translated({"-Wp,-UA", "-DA", "-Xcompiler=-DB,-std=c++20", "-std",
                        "c++17"},
                       OtherFlags::HostCompiler),
            "-std=c++17 -DB -std=c++20 -DA -UA");
}

TEST(FlagsTest, AskingTheHostCompilerWritesNoFile) {
  EXPECT_EQ(
      translated({"-Xcompiler=-MD,-MF,a.d,-save-temps,-fplugin=p.so,-fPIC",
                  "-Wp,-MD,b.d", "-fopenmp", "-O2"},
                 OtherFlags::HostCompiler, Flag::HostCompiler),
      "-fPIC -fopenmp -O2");
}

TEST(FlagsTest, ABareSwitchLeavesTheFileAlone) {
  auto Read = readArguments({"-Werror", "a.cu", "-E", "b.cu", "-x", "cu"});
  ASSERT_TRUE(bool(Read));
  EXPECT_EQ(std::ranges::count(*Read, Argument::Positional, &Argument::Is), 2);
}
