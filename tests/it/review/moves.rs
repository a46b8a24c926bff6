//! Text that moved keeps its thread. The same words written elsewhere do not take it.

use crate::sandbox::Sandbox;

const FIND: &str =
    "def find(key):\n    if not key:\n        return None\n    return table[key]\n\n";
const FIXED: &str =
    "def find(key):\n    if not key:\n        raise KeyError\n    return table[key]\n\n";
const LOAD: &str =
    "def load(path):\n    check(path)\n    data = read(path)\n    log(data)\n    return data\n\n";

/// Where a thread on these lines of the first version is in the second.
fn place_after(before: &str, lines: &str, after: &str) -> String {
    let repo = Sandbox::with(&[("f", before)]);
    repo.crit(&format!("comment f:{lines} -m x"));
    repo.write("f", after);
    repo.place("R1")
}

fn load_with(lines: &str) -> String {
    LOAD.replace("    log(data)\n", &format!("{lines}    log(data)\n"))
}

#[test]
fn a_rewritten_line_does_not_jump_to_a_new_copy() {
    for guard in ["    if not data:\n", "    if not key:\n"] {
        let repo = Sandbox::with(&[("f", &format!("{FIND}{LOAD}"))]);
        repo.crit("comment f:3 --suggest '        return 0' -m x");
        let after = format!("{FIXED}{}", load_with(&format!("{guard}        return None\n")));
        repo.write("f", &after);
        assert_eq!(repo.place("R1"), "outdated", "{guard}");
        repo.try_crit("apply R1").fails_with("no longer in f");
        assert_eq!(repo.read("f"), after);
    }
}

#[test]
fn short_lines_that_are_partly_rewritten_do_not_jump_to_a_copy() {
    let after = format!("{FIXED}{}", load_with("    if not key:\n        return None\n"));
    assert_eq!(place_after(&format!("{FIND}{LOAD}"), "2-3", &after), "outdated");
}

#[test]
fn short_lines_are_followed_into_a_helper() {
    let guard = "    if not key:\n        return None\n";
    let after = format!("{}{LOAD}def need(key):\n{guard}", FIND.replace(guard, "    need(key)\n"));
    assert_eq!(place_after(&format!("{FIND}{LOAD}"), "2-3", &after), "f:12-13");
}

#[test]
fn a_deleted_line_does_not_jump_to_another_function() {
    let after = FIND.replace("        return None\n", "")
        + &load_with("    if not data:\n        return None\n");
    assert_eq!(place_after(&format!("{FIND}{LOAD}"), "3", &after), "outdated");
}

#[test]
fn a_line_that_the_diff_pairs_with_another_functions_is_outdated() {
    let after = "def a():\n    raise E\n\ndef new():\n    return None\n\ndef b():\n    pass\n";
    let before = "def a():\n    return None\n\ndef b():\n    pass\n";
    assert_eq!(place_after(before, "2", after), "outdated");
}

#[test]
fn a_twin_does_not_jump_to_a_new_copy_of_its_context() {
    let other = "def other():\n    if gone:\n        return None\n";
    let after = format!("{}{}{other}", FIXED, load_with("    if not key:\n        return None\n"));
    assert_eq!(place_after(&format!("{FIND}{LOAD}{other}"), "3", &after), "outdated");
}

#[test]
fn a_short_line_moves_with_its_function() {
    assert_eq!(place_after(&format!("{FIND}{LOAD}"), "3", &format!("{LOAD}{FIND}")), "f:9-9");
}

#[test]
fn a_short_line_moves_within_its_block() {
    let after =
        LOAD.replace("    check(path)\n", "").replace("    ret", "    check(path)\n    ret");
    assert_eq!(place_after(LOAD, "2", &after), "f:4-4");
}

#[test]
fn a_short_line_stays_when_all_around_it_is_rewritten() {
    let after = "# new\ndef get(k):\n    if k is None:\n        return None\n    return rows[k]\n";
    assert_eq!(place_after(FIND, "3", after), "f:4-4");
}

#[test]
fn a_longer_line_moves_alone_and_only_a_long_one_outlives_its_replacement() {
    let (longer, long) = (
        "    raise ValueError('bad input')\n",
        "    total = sum(item.price * item.quantity for item in basket)\n",
    );
    for (line, left, expected) in
        [(longer, "", "f:5-5"), (longer, "    x()\n", "outdated"), (long, "    x()\n", "f:6-6")]
    {
        let (before, after) =
            (format!("def a():\n{line}{LOAD}"), format!("def a():\n{left}{}", load_with(line)));
        assert_eq!(place_after(&before, "2", &after), expected, "{line}{left}");
    }
}
