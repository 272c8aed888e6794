-- Edits a recipe as a user would, and looks at what Neovim makes of the server's answers.

local function until_true(what, holds)
  assert(vim.wait(60000, holds, 5), what .. ": " .. vim.inspect(vim.diagnostic.get(0)))
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function go_to(word)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(word, "c") > 0, word)
end

local function finds(message)
  until_true(message or "no finding", function()
    local found = vim.diagnostic.get(0)
    return message and found[1] and found[1].message:find(message, 1, true) or
      not message and #found == 0
  end)
  return vim.diagnostic.get(0)[1]
end

local function quick_fix(finding)
  local before = text()
  vim.fn.cursor(finding.lnum + 1, finding.col + 1)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
  until_true("a quick fix", function() return text() ~= before end)
end

vim.cmd("filetype on")
vim.cmd.edit("recipes/lower.yaml")

-- Columns are right after a character that takes two UTF-16 units and four bytes.
local finding = finds("unknown pass 'csee'")
assert(vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.end_col) == "csee")
quick_fix(finding)
assert(text():find("steps: [cse]}", 1, true), text())

-- The input that the comment names has a loop, which nothing lowers.
quick_fix(finds("scf.for"))
finds(nil)
assert(text():find("\n  - convert-scf-to-cf\n", 1, true), text())

-- Neovim shows the hints of the text before the fix until new ones arrive. The fix has added
-- a line, so only the new ones reach the last step.
local hints
until_true("inlay hints", function()
  hints = {}
  for _, hint in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
    hints[vim.fn.getline(hint.inlay_hint.position.line + 1)] = hint.inlay_hint.label
  end
  return hints["  - reconcile-unrealized-casts"]
end)
local lowered = hints["  - convert-scf-to-cf"]
assert(lowered:find(" cf ") and not lowered:find("scf"), vim.inspect(hints))
assert(hints["  - reconcile-unrealized-casts"] == "→ llvm", vim.inspect(hints))

go_to("convert-scf-to-cf")
vim.lsp.buf.hover()
until_true("hover", function() return #vim.api.nvim_list_wins() == 2 end)
local float = vim.api.nvim_list_wins()[2]
local shown = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(float), 0, -1, true))
assert(shown:find("Convert SCF dialect") and shown:find("contract:.*removes"), shown)
vim.api.nvim_win_close(float, true)

go_to("$rounds")
vim.lsp.buf.definition()
until_true("a parameter", function() return vim.fn.getline("."):find("rounds: 3") end)

-- Completion, in a line that is half typed.
vim.api.nvim_buf_set_lines(0, -1, -1, true, { "  - canonicalize: {top-d" })
finds("invalid YAML")
vim.fn.cursor(vim.fn.line("$"), 1000)
local answer = vim.lsp.buf_request_sync(0, "textDocument/completion",
  vim.lsp.util.make_position_params(0, "utf-16"), 60000)[1].result
local item = vim.iter(answer.items):find(function(other) return other.label == "top-down" end)
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), "utf-16")
assert(vim.fn.getline("$") == "  - canonicalize: {top-down: ", text())
vim.api.nvim_buf_set_lines(0, -2, -1, true, {})
finds(nil)
vim.cmd.write()

-- Saving an included recipe brings new findings to the one that includes it.
local outer = vim.api.nvim_get_current_buf()
go_to("part.yaml")
vim.lsp.buf.definition()
until_true("an include", function() return vim.fn.expand("%:t") == "part.yaml" end)
vim.api.nvim_buf_set_lines(0, 0, -1, true, { "pipeline: [sccpp]" })
finds("unknown pass 'sccpp'")
vim.cmd.write()
vim.api.nvim_set_current_buf(outer)
assert(vim.fn.getline(finds("part.yaml:1: unknown pass").lnum + 1):find("include: part.yaml"))

go_to("cleanup")
vim.lsp.buf.definition()
until_true("a built-in recipe", function() return text():find("name: cleanup") end)
io.write("the session is over\n")
