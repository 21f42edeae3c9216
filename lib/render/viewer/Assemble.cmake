# Puts the viewer's styles and modules into its page, at OUTPUT. The modules become one, less their imports, so their
# top-level names must differ. main.js, the only one that acts as it loads, goes last.
cmake_minimum_required(VERSION 3.25)

set(folder ${CMAKE_CURRENT_LIST_DIR})
file(GLOB modules ${folder}/*.js)
list(REMOVE_ITEM modules ${folder}/main.js)
foreach(module ${modules} ${folder}/main.js)
    file(READ ${module} text)
    string(REGEX REPLACE "\nimport {[^}]*} from [^\n]*" "" text "${text}")
    string(APPEND SCRIPT "${text}")
endforeach()

file(GLOB sheets ${folder}/*.css)
foreach(sheet ${sheets})
    file(READ ${sheet} text)
    string(APPEND STYLE "${text}")
endforeach()

file(READ ${folder}/page.html page)
string(REPLACE "@STYLE@" "${STYLE}" page "${page}")
string(REPLACE "@SCRIPT@" "${SCRIPT}" page "${page}")
file(WRITE ${OUTPUT} "${page}")
