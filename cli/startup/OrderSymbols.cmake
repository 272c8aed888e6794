# Writes OUTPUT, the names of the functions that a short run of PROGRAM calls.
# Linking them next to each other spares such a run most of its page faults.
# If the trial run fails, the list is empty and the program is merely slower.
set(profile ${OUTPUT}.callgrind)
execute_process(
  COMMAND ${VALGRIND} --tool=callgrind --demangle=no --compress-strings=no
          --callgrind-out-file=${profile} ${PROGRAM} ${RECIPE} ${INPUT}
  OUTPUT_QUIET ERROR_QUIET TIMEOUT 120)
set(names "")
if(EXISTS ${profile})
  file(STRINGS ${profile} names REGEX "^fn=[_A-Za-z0-9.$]+$")
  file(REMOVE ${profile})
endif()
list(TRANSFORM names REPLACE "^fn=" "")
list(REMOVE_DUPLICATES names)
list(JOIN names "\n" text)
file(WRITE ${OUTPUT} "${text}\n")
