-- A person's session. Any failed assertion makes Neovim exit with an error.

local function expect(wanted)
  local found
  local came = vim.wait(60000, function()
    found = table.concat(vim.tbl_map(function(one)
      return ("%s@%d %s"):format(one.code, one.lnum + 1, one.message)
    end, vim.diagnostic.get(0, { severity = vim.diagnostic.severity.INFO })), "; ")
    return found == wanted
  end, 20)
  assert(came, ("expected '%s', found '%s'"):format(wanted, found))
end

local function choose(line, title)
  vim.api.nvim_win_set_cursor(0, { line, 0 })
  local chosen = false
  vim.ui.select = function(items, _, pick)
    pick(vim.iter(items):find(function(item)
      chosen = item.action.title == title
      return chosen
    end))
  end
  vim.lsp.buf.code_action()
  assert(vim.wait(60000, function() return chosen end, 20), "nothing offered " .. title)
end

vim.cmd.edit("a.txt")
expect("R1@2 Louder.")

vim.api.nvim_buf_set_lines(0, 0, 0, false, { "unsaved" })
expect("R1@3 Louder.")
local place = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 2, character = 0 } }
local _, hover = next(vim.lsp.buf_request_sync(0, "textDocument/hover", place, 60000))
assert(hover.result.contents.value:find("> Louder.", 1, true))

choose(3, "Apply the suggestion of R1")
expect("R1@1 (outdated) Louder.")
assert(vim.bo.modified and vim.fn.readfile("a.txt")[2] == "line 2", "the file was written")
vim.cmd.write()
expect("R1@1 (handled) Louder. — Outcome: changed (1 hunk in a.txt).")

choose(1, "Resolve R1")
expect("")

vim.ui.input = function(_, answer) answer("From a key.") end
vim.api.nvim_feedkeys("6GVk\\c", "x", false)
expect("R2@5 From a key.")
