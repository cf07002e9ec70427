# Real shared counters need libbpf, and clang for the BPF programs. Only the program has them.
option(PMUSIM_BPF "Build real --bpf-counters if libbpf and clang are there" ON)
if(PMUSIM_BPF)
  pkg_check_modules(PMUSIM_LIBBPF QUIET IMPORTED_TARGET libbpf>=1.0)
  find_program(PMUSIM_CLANG clang)
endif()
set(here ${CMAKE_CURRENT_LIST_DIR})
if(NOT PMUSIM_BPF OR NOT PMUSIM_LIBBPF_FOUND OR NOT PMUSIM_CLANG)
  message(STATUS "Real --bpf-counters is left out: it needs libbpf 1.0 or later, and clang")
  target_sources(pmusim_harness PRIVATE ${here}/absent.c)
  return()
endif()

# The BPF target has no system headers of its own.
set(headers ${PMUSIM_LIBBPF_INCLUDE_DIRS} ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})
list(TRANSFORM headers PREPEND -idirafter)
add_custom_command(OUTPUT bperf_programs.o
  COMMAND ${PMUSIM_CLANG} -target bpf -O2 -g -Wall -Wextra $<$<BOOL:${PMUSIM_WERROR}>:-Werror>
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -fdebug-compilation-dir=. -I${PROJECT_SOURCE_DIR}
    ${headers} -c ${here}/programs.bpf.c -o bperf_programs.o
  DEPENDS ${here}/programs.bpf.c ${here}/layout.h VERBATIM COMMAND_EXPAND_LISTS)
pmusim_embed(pmusim_harness bperf_image host/bperf/loader.h ${PROJECT_BINARY_DIR}/bperf_programs.o)

target_sources(pmusim_harness PRIVATE
  ${here}/attr_map.c ${here}/bperf.c ${here}/leader.c ${here}/loader.c ${here}/targets.c)
target_link_libraries(pmusim_harness PUBLIC PkgConfig::PMUSIM_LIBBPF)
set(PMUSIM_HAS_BPERF ON)
