# Writes OUTPUT, which holds a {name, text} initializer for each of FILES.
# Names are relative to ROOT.
set(initializers "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH name ${ROOT} ${file})
  file(READ ${file} text)
  string(APPEND initializers "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${initializers}")
