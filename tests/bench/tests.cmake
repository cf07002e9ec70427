# Built with the tests, so that they are checked with them; only scripts/bench runs them.
add_executable(hold_events ${CMAKE_CURRENT_LIST_DIR}/hold_events.c)
add_executable(read_bench ${CMAKE_CURRENT_LIST_DIR}/read_bench.c)
target_link_libraries(read_bench PRIVATE pmusim::pmusim)
add_executable(example_count ${PROJECT_SOURCE_DIR}/examples/count.c)
target_link_libraries(example_count PRIVATE pmusim::pmusim)
add_executable(exec_work ${CMAKE_CURRENT_LIST_DIR}/exec_work.c)
target_compile_options(exec_work PRIVATE -fno-omit-frame-pointer -falign-functions=64)
target_link_libraries(exec_work PRIVATE Threads::Threads)
