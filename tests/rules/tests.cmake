# Rules of the kernel that no recording or lesson depends on.
add_test(NAME rules COMMAND pmusim run ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(rules PROPERTIES PASS_REGULAR_EXPRESSION "^[0-9]+ passed, 0 failed, 0 skipped\n$")
