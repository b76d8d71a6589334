-- Runs culoom's language server in CUDA buffers, beside any other. For Neovim 0.7 and later.
-- Copy this file to ~/.config/nvim/plugin/, and set vim.g.culoom_command if culoom isn't on PATH.
local capabilities = vim.lsp.protocol.make_client_capabilities()
-- With this, Neovim refuses an edit that was made for an older text.
capabilities.workspace.workspaceEdit.documentChanges = true

---@type integer|nil
local client

vim.filetype.add({ extension = { cuh = "cuda" } })
vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("culoom", {}),
  pattern = { "cuda", "cpp" },
  callback = function(event)
    local config = {
      name = "culoom",
      cmd = vim.g.culoom_command or { "culoom", "--lsp" },
      capabilities = capabilities,
    }
    if vim.lsp.start then
      vim.lsp.start(config, { bufnr = event.buf })
      return
    end
    if not client or vim.lsp.client_is_stopped(client) then
      client = vim.lsp.start_client(config)
    end
    if client then
      vim.lsp.buf_attach_client(event.buf, client)
    end
  end,
})
