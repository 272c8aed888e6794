find_program(LIT_PROGRAM NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_test(NAME lit COMMAND ${LIT_PROGRAM} -sv --no-progress-bar ${CMAKE_CURRENT_BINARY_DIR})
