# 1.0/ holds files as release 1.0.0 shipped them; e2e/test_compat.py runs them. The example is
# compiled against that release's header, as a program built then would have been.
add_executable(example_count_1_0 ${CMAKE_CURRENT_LIST_DIR}/1.0/examples/count.c)
set_property(TARGET example_count_1_0 PROPERTY INCLUDE_DIRECTORIES ${CMAKE_CURRENT_LIST_DIR}/1.0/include)
target_link_libraries(example_count_1_0 PRIVATE pmusim::pmusim)
