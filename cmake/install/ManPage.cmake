# Writes mixtune.1. The commands and options come from the program's own help, so the page cannot fall behind it.

function(help_of result)
  execute_process(COMMAND ${MIXTUNE} ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  # Newer versions of CLI11 write headings in capitals, and indent the options that have no short form.
  string(REPLACE "\nSUBCOMMANDS:" "\nSubcommands:" text "${text}")
  string(REPLACE "\n          --" "\n  --" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_of(overview)
string(REGEX REPLACE ".*\nSubcommands:" "" overview "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" names "${overview}")

foreach(name ${names})
  string(STRIP ${name} name)
  help_of(help ${name})
  string(REGEX MATCH "^[^\n]*" purpose "${help}")
  string(REGEX REPLACE ".*--help[^\n]*" "" options "${help}")
  # A description may start on the line after its option, and may take several lines.
  string(REGEX REPLACE "\n    +" "  " options "${options}")
  string(REGEX REPLACE "\n  (-[^ \n]+( [^ \n]+)*)  +([^\n]*)" "\n.TP\n\\\\fB\\1\\\\fR\n\\3" options "${options}")
  string(REPLACE "-" "\\-" options "${options}")
  string(STRIP "${options}" options)
  string(APPEND commands ".SS mixtune ${name}\n${purpose}.\n${options}\n")
endforeach()

string(STRIP "${commands}" commands)
configure_file(${CMAKE_CURRENT_LIST_DIR}/mixtune.1.in mixtune.1 @ONLY)
