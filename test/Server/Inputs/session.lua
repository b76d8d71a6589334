-- Applies code actions as a user would, through Neovim's own menu, and saves.
local function act(pattern, title)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, pattern)
  local before = vim.b.changedtick
  vim.ui.select = function(items, options, choose)
    assert(options.format_item(items[1]) == title, options.format_item(items[1]))
    choose(items[1], 1)
  end
  vim.lsp.buf.code_action()
  assert(vim.wait(120000, function() return vim.b.changedtick ~= before end), title)
end

local ok, problem = pcall(function()
  assert(vim.wait(120000, function() return #vim.diagnostic.get(0) == 2 end), "no diagnostics")
  local typo = vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })[1]
  assert(vim.fn.getline(typo.lnum + 1):sub(typo.col + 1, typo.end_col) == "orderd", "wrong columns")
  act("orderd", "Change to 'ordered'")
  act("for (int j", "Add '#pragma culoom map_reduce'")
  act("^#pragma culoom", "Rewrite this directive")
  act("^#pragma culoom", "Rewrite this directive")
  vim.cmd("write")
end)
if not ok then
  io.stderr:write(problem .. "\n")
end
vim.cmd(ok and "qall!" or "cquit")
