set(soname libcudart.so.${CUDAToolkit_VERSION_MAJOR})
set(cublas_soname libcublas.so.${CUDAToolkit_VERSION_MAJOR})
set(library_dir lib/culoom-sim)
get_filename_component(real_cudart "${CUDA_cudart_LIBRARY}" REALPATH)

# Every function of the real library gets a weak definition that reports it as
# not implemented, so that any program loads.
execute_process(COMMAND ${CMAKE_NM} -D --defined-only ${real_cudart}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _*cuda[A-Za-z0-9_]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " T (.*)" "CUDA_FUNCTION(\\1)\n")
string(JOIN "" functions ${functions})
file(CONFIGURE OUTPUT CudaFunctions.inc CONTENT "${functions}")
file(CONFIGURE OUTPUT cudart.map
  CONTENT "${cublas_soname} { global: cublas*; };
${soname} { global: cuda*; cu[A-Z]*; __cuda*; local: *; };\n")

# Debian keeps the reference BLAS in a folder of its own, beside any faster one.
find_library(REFERENCE_BLAS blas PATH_SUFFIXES blas REQUIRED)

add_library(culoom-sim-cudart SHARED
  Device/Access.cpp
  Device/Block.cpp
  Device/Decoder.cpp
  Device/Grid.cpp
  Device/Layout.cpp
  Device/Linker.cpp
  Device/Memory.cpp
  Device/Migrations.cpp
  Device/Module.cpp
  Device/Warp.cpp
  Instructions/Atomic.cpp
  Instructions/Bits.cpp
  Instructions/Builtins.cpp
  Instructions/Collective.cpp
  Instructions/Compare.cpp
  Instructions/Control.cpp
  Instructions/Convert.cpp
  Instructions/Float.cpp
  Instructions/FloatFormats.cpp
  Instructions/Integer.cpp
  Instructions/LoadStore.cpp
  Instructions/Matrix.cpp
  Instructions/Move.cpp
  PTX/Lexer.cpp
  PTX/Parser.cpp
  Races/GlobalRaces.cpp
  Races/RaceDetector.cpp
  Runtime/Allocate.cpp
  Runtime/Capture.cpp
  Runtime/Context.cpp
  Runtime/Copy.cpp
  Runtime/Cublas.cpp
  Runtime/Driver.cpp
  Runtime/Launch.cpp
  Runtime/Missing.cpp
  Runtime/PerThread.cpp
  Runtime/Query.cpp
  Runtime/Register.cpp
  Runtime/Streams.cpp
  Support/Options.cpp
  Support/Report.cpp)
set_target_properties(culoom-sim-cudart PROPERTIES
  OUTPUT_NAME cudart
  SOVERSION ${CUDAToolkit_VERSION_MAJOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${library_dir}
  LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/cudart.map)
target_include_directories(culoom-sim-cudart PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(culoom-sim-cudart SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
# The tests' time is the interpreter's, so it is optimized in every build type.
# A fused multiply-add that the PTX did not ask for would change results.
target_compile_options(culoom-sim-cudart PRIVATE
  -O2 -ftree-vectorize -ffp-contract=off -fno-math-errno -fno-semantic-interposition)
set_source_files_properties(Runtime/Query.cpp PROPERTIES
  COMPILE_DEFINITIONS CULOOM_SIM_REAL_CUDART="${real_cudart}")
target_link_options(culoom-sim-cudart PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/cudart.map
  LINKER:-Bsymbolic,--as-needed,--gc-sections,--no-undefined)
target_link_libraries(culoom-sim-cudart PRIVATE LLVMSupport ${REFERENCE_BLAS} ${CMAKE_DL_LIBS})
foreach(other_name libcuda.so.1 ${cublas_soname})
  add_custom_command(TARGET culoom-sim-cudart POST_BUILD COMMAND ${CMAKE_COMMAND} -E
    create_symlink ${soname} ${PROJECT_BINARY_DIR}/${library_dir}/${other_name})
endforeach()

add_library(culoom-sim-transfers SHARED Transfers.cpp)
set_target_properties(culoom-sim-transfers PROPERTIES
  OUTPUT_NAME transfers LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${library_dir})
target_link_libraries(culoom-sim-transfers PRIVATE ${CMAKE_DL_LIBS})

add_executable(culoom-sim Main.cpp)
target_compile_definitions(culoom-sim PRIVATE
  CULOOM_SIM_LIBRARY="../${library_dir}/${soname}")
target_link_options(culoom-sim PRIVATE LINKER:--as-needed,--gc-sections)
target_link_libraries(culoom-sim PRIVATE LLVMSupport)
add_dependencies(culoom-sim culoom-sim-cudart culoom-sim-transfers)
