# cmake -DFOLDER=... -DHEADER=... -DOUTPUT=... -P embed.cmake: writes the EmbeddedFiles() that HEADER declares.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(entries "")
foreach(name ${names})
  file(READ ${FOLDER}/${name} text)
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${HEADER}\"\n\n"
  "const std::map<std::string_view, std::string_view>& trawl::fe::EmbeddedFiles() {\n"
  "  static const std::map<std::string_view, std::string_view> kFiles = {\n${entries}  };\n  return kFiles;\n}\n")
