# llama.cpp for Windows, cross-compiled with mingw-w64. LLAMA_SOURCE names its source folder.
cmake_minimum_required(VERSION 3.21)

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_BUILD_TYPE Release)
project(native C CXX)

set(BUILD_SHARED_LIBS ON)
set(GGML_NATIVE OFF CACHE BOOL "")
set(GGML_OPENMP OFF CACHE BOOL "")
set(GGML_CCACHE OFF CACHE BOOL "")
# A cross-compile turns off the instructions that an ordinary portable build uses.
foreach(feature SSE42 AVX AVX2 BMI2 FMA F16C)
  set(GGML_${feature} ON CACHE BOOL "")
endforeach()

# mingw-w64 10 lacks the thread throttling of Windows 8, and GCC misaligns AVX values on the stack.
add_compile_definitions(_WIN32_WINNT=0x0601)
add_compile_options(-Wa,-muse-unaligned-vector-move -Wa,-mbig-obj)
add_link_options(-static -s -Wl,--exclude-libs,ALL)
add_subdirectory(${LLAMA_SOURCE} llama)

# The arithmetic is in ggml. The rest compiles much sooner like this.
target_compile_options(llama PRIVATE -O0)
target_precompile_headers(llama PRIVATE <algorithm> <functional> <map> <memory> <set> <sstream>
                          <string> <unordered_map> <unordered_set> <vector>)
