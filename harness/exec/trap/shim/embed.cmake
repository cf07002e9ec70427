# Writes the shared object INPUT as the C source OUTPUT.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "#include \"harness/exec/files/tree.h\"\n\n"
  "const uint8_t shim_image[] = { ${bytes} };\n"
  "const size_t shim_image_size = sizeof(shim_image);\n")
