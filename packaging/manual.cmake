# Writes the man page to `output`, from what `llptx` prints for --help.
file(REAL_PATH ${llptx} prefix)
cmake_path(GET prefix PARENT_PATH prefix)
cmake_path(GET prefix PARENT_PATH prefix)

function(ask result)
    execute_process(COMMAND ${llptx} ${ARGN} OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
    set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Indented lines keep their layout, and the others are filled.
function(add_section title text)
    string(REPLACE "${prefix}/" "PREFIX/" text "\n${text}")
    string(REPLACE "\\" "\\e" text "${text}")
    string(REPLACE "-" "\\-" text "${text}")
    string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" text "${text}")
    string(REGEX REPLACE "`([^`]*)`" "\\\\fB\\1\\\\fR" text "${text}")
    string(REGEX REPLACE "\nusage: ([^\n]*)" "\n\\\\fB\\1\\\\fR" text "${text}")
    string(REGEX REPLACE "((\n  [^\n]*)+)" "\n.EX\\1\n.EE" text "${text}")
    string(REPLACE "\n\n" "\n.PP\n" text "${text}")
    set(page "${page}${title}${text}" PARENT_SCOPE)
endfunction()

ask(version --version)
string(STRIP ${version} version)
set(page ".TH LLPTX 1 \"\" \"${version}\"\n.SH NAME\nllptx \\- ${summary}\n")

ask(overview --help)
add_section(".SH SYNOPSIS" "${overview}")
string(APPEND page ".SH COMMANDS\n")
string(REGEX MATCHALL "\n  [a-z]+  " commands "${overview}")
list(TRANSFORM commands STRIP)
foreach(command ${commands})
    ask(help ${command} --help)
    add_section(".SS ${command}" "${help}")
endforeach()

add_section(".SH SEE ALSO" "The whole manual is in PREFIX/share/doc/llptx/docs.\n")
file(WRITE ${output} "${page}")
