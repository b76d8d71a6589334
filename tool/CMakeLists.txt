add_executable(culoom main.cpp)
add_executable(culoom::culoom ALIAS culoom)
target_link_libraries(culoom PRIVATE culoomServer)
target_compile_definitions(culoom PRIVATE CULOOM_VERSION="${PROJECT_VERSION}")
set_target_properties(culoom PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# The tool finds the runtime at ../include, here as in an installation.
get_property(HasConfigurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
if(HasConfigurations)
  set_target_properties(culoom PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin-$<CONFIG>)
endif()
file(REAL_PATH ${PROJECT_BINARY_DIR} BinaryDirectory)
file(REAL_PATH ${PROJECT_SOURCE_DIR} SourceDirectory)
if(NOT BinaryDirectory STREQUAL SourceDirectory)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()

add_library(culoomRuntime INTERFACE)
add_library(culoom::runtime ALIAS culoomRuntime)
set_target_properties(culoomRuntime PROPERTIES EXPORT_NAME runtime)
target_include_directories(culoomRuntime INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(culoomRuntime INTERFACE cuda_std_17)

add_library(culoomManagedHeap INTERFACE)
add_library(culoom::managed_heap ALIAS culoomManagedHeap)
set_target_properties(culoomManagedHeap PROPERTIES EXPORT_NAME managed_heap)
target_sources(culoomManagedHeap INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/culoom/managed_heap.cpp>
  $<INSTALL_INTERFACE:include/culoom/managed_heap.cpp>)
target_compile_definitions(culoomManagedHeap INTERFACE CULOOM_MANAGED_HEAP)
target_compile_features(culoomManagedHeap INTERFACE cxx_std_17)
target_link_libraries(culoomManagedHeap INTERFACE -ldl -lpthread)

# CMake's own target for cuBLAS would need a find_package in each project that imports this one.
# culoom_rewrite puts the toolkit's own library here.
add_library(culoomCublas INTERFACE)
add_library(culoom::cublas ALIAS culoomCublas)
set_target_properties(culoomCublas PROPERTIES EXPORT_NAME cublas)
target_compile_definitions(culoomCublas INTERFACE CULOOM_CUBLAS)
target_link_libraries(culoomCublas INTERFACE -lcublas)

# For a project that takes culoom in with add_subdirectory or FetchContent.
include(cmake/culoomRewrite.cmake)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(PackageDirectory lib/cmake/culoom)
install(TARGETS culoom culoomRuntime culoomManagedHeap culoomCublas
  EXPORT culoomTargets RUNTIME DESTINATION bin)
install(EXPORT culoomTargets NAMESPACE culoom:: DESTINATION ${PackageDirectory})
# The other folders, whose names start with a capital, hold the tool's own headers.
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/culoom DESTINATION include
  REGEX "/include/culoom/[A-Z][A-Za-z]*$" EXCLUDE)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(culoomConfigVersion.cmake
  COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/culoomConfig.cmake cmake/culoomRewrite.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/culoomConfigVersion.cmake DESTINATION ${PackageDirectory})
install(FILES nvim/culoom.lua DESTINATION share/culoom/nvim)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/culoom)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/culoom)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The culoom project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "rewrites annotated CUDA source into plain CUDA for nvcc")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "It needs the CUDA Toolkit, version 12 or 13, from any source.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# A parse needs Clang's built-in headers, and the C++ library's.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-common-${LLVM_VERSION_MAJOR}-dev, g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS cuda-toolkit)
set(CPACK_STRIP_FILES ON)
include(CPack)
