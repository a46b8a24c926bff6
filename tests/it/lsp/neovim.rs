//! Headless Neovim, with the set-up from the manual.

use crate::sandbox::{Sandbox, numbered};

#[test]
#[ignore = "needs Neovim 0.10 or later, named by NVIM_BINARY"]
fn neovim_shows_follows_applies_and_resolves_a_thread() {
    let manual = include_str!("../../../docs/editors.md");
    let set_up = manual.split_once("```lua\n").unwrap().1.split_once("```").unwrap().0;
    let repo = Sandbox::with(&[("a.txt", &numbered(5))]);
    repo.write("../init.lua", set_up);
    repo.write("../session.lua", include_str!("neovim.lua"));
    repo.crit("comment a.txt:2 --suggest 'LINE 2' -m Louder.");

    let mut neovim = repo.command(std::env::var("NVIM_BINARY").unwrap());
    neovim.args(["--headless", "-n", "-u", "../init.lua", "-l", "../session.lua"]);
    repo.run(&mut neovim, b"").ok();

    assert_eq!(repo.read("a.txt"), format!("unsaved\n{}", numbered(5).replace("line 2", "LINE 2")));
    assert_eq!(repo.thread("R1")["status"], "resolved");
    assert_eq!(repo.thread("R2")["anchor_text"], "line 4\nline 5\n");
}
