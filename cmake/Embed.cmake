# Makes a C source that builds files into the program as `const struct rf_embedded SYMBOL[]`.
function(rafter_embed symbol out_source)
  set(blobs "")
  set(rows "")
  set(index 0)
  foreach(file IN LISTS ARGN)
    get_filename_component(name "${file}" NAME_WE)
    set(label "${symbol}_${index}")
    string(APPEND blobs
      "__asm__(\".pushsection .rodata\\n.balign 16\\n${label}: .incbin \\\"${file}\\\"\\n"
      "${label}_end:\\n.popsection\");\n"
      "__attribute__((visibility(\"hidden\"))) extern const char ${label}[], ${label}_end[];\n")
    string(APPEND rows "    {\"${name}\", ${label}, ${label}_end},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c")
  file(CONFIGURE OUTPUT "${source}" @ONLY CONTENT
    "#include \"base/embedded.h\"\n@blobs@const struct rf_embedded @symbol@[] = {\n@rows@    {0},\n};\n")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}")
  set(${out_source} "${source}" PARENT_SCOPE)
endfunction()
