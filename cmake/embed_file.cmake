# pmusim_embed(TARGET NAME HEADER FILE [DEPENDENCY...]) gives TARGET the bytes of FILE, as the array
# NAME and NAME_size, which HEADER declares.
if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${FILE} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  file(WRITE ${NAME}.c "#include \"${HEADER}\"\n\n"
    "const uint8_t ${NAME}[] = { ${bytes} };\n"
    "const size_t ${NAME}_size = sizeof(${NAME});\n")
  return()
endif()

function(pmusim_embed target name header file)
  add_custom_command(OUTPUT ${name}.c
    COMMAND ${CMAKE_COMMAND} -DFILE=${file} -DNAME=${name} -DHEADER=${header}
      -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${file} ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM)
  target_sources(${target} PRIVATE ${name}.c)
endfunction()
