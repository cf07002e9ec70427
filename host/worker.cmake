# What a real task runs after its exec: worker.c alone, which the library carries as bytes. It links
# nothing but libc and is not instrumented, so that starting it costs the task next to no time.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${PROGRAM} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(WRITE worker_image.c "#include \"host/worker.h\"\n\n"
    "const uint8_t worker_image[] = { ${bytes} };\n"
    "const size_t worker_image_size = sizeof(worker_image);\n")
  return()
endif()

add_executable(pmusim_worker ${CMAKE_CURRENT_LIST_DIR}/worker.c)
set_target_properties(pmusim_worker PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -s
  COMPILE_DEFINITIONS WORKER_PROGRAM EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(pmusim_worker PRIVATE Threads::Threads)

add_custom_command(OUTPUT worker_image.c
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:pmusim_worker> -P ${CMAKE_CURRENT_LIST_FILE}
  DEPENDS pmusim_worker ${CMAKE_CURRENT_LIST_FILE} VERBATIM)
target_sources(pmusim_objects PRIVATE worker_image.c)
