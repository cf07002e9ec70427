# What a real Linux 6.12 kernel answered on ten machines, and the product's own scenarios.
add_test(NAME recordings COMMAND pmusim run ${CMAKE_CURRENT_LIST_DIR})
add_test(NAME scenarios COMMAND pmusim run ${PROJECT_SOURCE_DIR}/scenarios)
set_tests_properties(recordings PROPERTIES
  PASS_REGULAR_EXPRESSION "^762 passed, 0 failed, 0 skipped\n$")
set_tests_properties(recordings scenarios PROPERTIES LABELS scenario ENVIRONMENT PMUSIM_EVENTS_DIR=)
