# A toolchain file: compiles for arm64 with Debian's cross compiler and the host's library headers.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
