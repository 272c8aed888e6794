vim.filetype.add({ pattern = { [".*/recipes/.*%.yaml"] = "yaml.recipe" } })
vim.lsp.config("pipeline-run", { cmd = { "pipeline-run", "lsp" }, filetypes = { "yaml.recipe" } })
vim.lsp.enable("pipeline-run")
vim.lsp.inlay_hint.enable()
