# What a real task runs after its exec: worker.c alone, which the library carries as bytes. It links
# nothing but libc and is not instrumented, so that starting it costs the task next to no time.
add_executable(pmusim_worker ${CMAKE_CURRENT_LIST_DIR}/worker.c)
set_target_properties(pmusim_worker PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -s
  COMPILE_DEFINITIONS WORKER_PROGRAM EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(pmusim_worker PRIVATE Threads::Threads)

pmusim_embed(pmusim_objects worker_image host/worker.h $<TARGET_FILE:pmusim_worker> pmusim_worker)
