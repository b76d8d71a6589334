cmake_minimum_required(VERSION 3.22)
# Checking the compilers takes longer than the build.
set(CMAKE_CUDA_COMPILER_WORKS ON)
set(CMAKE_CXX_COMPILER_WORKS ON)
project(shop LANGUAGES CXX CUDA)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CUDA_ARCHITECTURES 90-virtual)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)

add_executable(shop src/main.cu src/prices.cu src/report.cpp)
target_include_directories(shop PRIVATE include)
target_include_directories(shop SYSTEM PRIVATE vendor)
target_compile_definitions(shop PRIVATE "UNIT=\"euro, net\"" TAX=2)
target_compile_options(shop PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--no-compress;-lineinfo;--expt-relaxed-constexpr;-Xcompiler=-fPIC,-Wall;-Werror=all-warnings>")
set_source_files_properties(src/prices.cu PROPERTIES COMPILE_DEFINITIONS prices_EXPORTS)

if(USE_PACKAGE)
  find_package(culoom 0.1 REQUIRED)
  culoom_rewrite(shop)
elseif(CULOOM_URL)
  include(FetchContent)
  FetchContent_Declare(culoom GIT_REPOSITORY ${CULOOM_URL} GIT_TAG main)
  FetchContent_MakeAvailable(culoom)
  culoom_rewrite(shop)
endif()
