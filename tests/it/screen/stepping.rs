//! The way through the handled threads, on a round whose fixes leave the commented lines.

use insta::assert_snapshot;

use super::two_files;
use crate::sandbox::{Sandbox, numbered};

const CART: &str = r#"import json

from shop.prices import calc_tot


def load_cart(path):
    """Reads a cart from disk."""
    with open(path) as file:
        return json.load(file)


def format_money(cents):
    euros, rest = divmod(cents, 100)
    grouped = f"{euros:,}".replace(",", " ")
    return f"{grouped}.{rest:02d} EUR"


def checkout(cart):
    total = calc_tot(cart)

    if total > 10000:
        total -= 500
    return total
"#;
const PRICES: &str =
    "RATE = 19\n\n\ndef calc_tot(cart):\n    return sum(item.price for item in cart)\n";
const CALLERS: [&str; 4] = ["api", "cli", "mail", "report"];

/// R1 is a rename, R2 a move, R3 has a test on the agent's word, and R4 is an empty claim.
pub fn a_round() -> Sandbox {
    let repo =
        Sandbox::with(&[("README.md", "# Shop\n")]).env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z");
    repo.write("shop/cart.py", CART);
    repo.write("shop/prices.py", PRICES);
    repo.write("shop/money.py", "CURRENCY = \"EUR\"\n");
    repo.write("shop/settings.py", "DEBUG = False\nRETRIES = 3\n\nTIMEOUT=30\n");
    for name in CALLERS {
        repo.write(
            format!("shop/{name}.py"),
            format!("def {name}(cart):\n    return calc_tot(cart)\n"),
        );
    }
    repo.crit("comment shop/prices.py:4 -m 'Spell the name out.'");
    repo.crit("comment shop/cart.py:12-15 -m 'This belongs in money.py.'");
    repo.crit("comment shop/cart.py:21 -m 'The discount starts at 100 euros. Test it.'");
    repo.crit("comment shop/prices.py:1 -m 'Read this from the settings.'");

    let agent = repo.agent();
    for name in CALLERS.into_iter().chain(["cart", "prices"]) {
        let path = format!("shop/{name}.py");
        repo.write(&path, repo.read(&path).replace("calc_tot", "calculate_total"));
    }
    agent.crit("handle R1 -m 'Renamed it everywhere.'");
    let function =
        &CART[CART.find("def format_money").unwrap()..CART.find("def checkout").unwrap()];
    repo.replace("shop/cart.py", function, "");
    let moved = function.trim_end().replace("100)", "1000)");
    repo.write("shop/money.py", format!("CURRENCY = \"EUR\"\n\n\n{moved}\n"));
    repo.replace("shop/settings.py", "False", "True");
    agent.crit("handle R2 -m 'Moved as it was.'");
    repo.replace("shop/cart.py", "> 10000", ">= 10000");
    repo.write(
        "tests/test_cart.py",
        "def test_discount():\n    assert checkout(worth(100)) == 9500\n",
    );
    agent.crit("handle R3 --also tests/test_cart.py -m 'Fixed, with a test.'");
    repo.replace("shop/settings.py", "TIMEOUT=30", "TIMEOUT=30  ");
    agent.crit("handle R4 -m 'Done.'");
    repo
}

#[test]
fn each_stop_has_all_of_the_work_and_the_last_has_the_rest() {
    let repo = a_round();
    let mut screen = repo.env("NO_COLOR", "1").screen_sized("", 80, 50);
    assert_snapshot!("rename", screen.keys("H").sees("The work").text());
    assert_snapshot!("move", screen.keys("n").sees("Changed on the way").text());
    assert_snapshot!("stated", screen.keys("n").sees("test_discount").text());
    assert_snapshot!("empty_claim", screen.keys("n").sees("RATE = 19").text());
    assert_snapshot!("last_stop", screen.keys("n").sees("DEBUG = True").text());
    screen.keys("\r").sees("Unclaimed  main").is_on("shop/settings.py");
    screen.sees("▾ unclaimed (made with R2)").sees("▾ unclaimed (whitespace only");
}

#[test]
fn verdicts_keep_the_count_and_name_what_they_take_on_trust() {
    let repo = a_round();
    let mut screen = repo.screen("");
    screen.keys("Hx").sees("2 of 4").keys("xx").sees("4 of 4").sees("Resolved R3.");
    screen.sees("R3 rests on the agent's word").sees("tests/test_cart.py");
    screen.keys("x").sees("last stop").sees("Resolved R4.").keys("S");
    screen.sees("1 unclaimed hunk, in shop/settings.py").sees("tests/test_cart.py");
    screen.keys("\r").sees("Not approved. Read those hunks first");
    assert_eq!(repo.json("rounds")["rounds"], serde_json::json!([]));
    screen.keys("\t\r").sees("Approved.");
}

#[test]
fn a_second_attempt_comes_first() {
    let repo = a_round();
    repo.crit("resolve R1 R3 R4");
    repo.crit("reply R2 -m 'A euro has 100 cents.'");
    repo.replace("shop/money.py", "1000)", "100)");
    repo.agent().crit("handle R2 --also shop/money.py -m Sorry.");
    let mut screen = repo.screen_sized("", 160, 60);
    screen.keys("H").sees("All of the work");
    let rows = ["Sorry.", "Since it was sent back", "1000)", "All of the work"];
    assert!(rows.map(|text| screen.find(text).0).is_sorted(), "{}", screen.text());
}

#[test]
fn the_last_stop_needs_no_handled_thread() {
    let repo = two_files();
    repo.crit("mark --all");
    let mut screen = repo.screen("");
    screen.keys("H").sees("Nothing has changed that no thread asked for.");
    repo.replace("src/b.txt", "three", "trois\x1b[31m");
    screen.sees("1 hunk in 1 file").sees("trois").sees("[31m");
}

#[test]
fn a_thread_without_work_shows_its_region() {
    let repo = two_files();
    repo.crit("comment src/b.txt:2 --question -m 'Why French?'");
    repo.replace("src/b.txt", "deux", "zwei");
    repo.agent().crit("handle R1 -m 'No reason.'");
    repo.screen("").keys("H").sees("What changed in its region").sees("- deux").sees("+ zwei");
}

#[test]
fn long_work_is_there_to_its_end() {
    let repo = two_files();
    repo.crit("comment src/b.txt:2 -m 'Count further.'");
    repo.write("src/count.txt", numbered(5000));
    repo.replace("src/b.txt", "deux", "2");
    repo.agent().crit("handle R1 --also src/count.txt -m Counted.");
    let mut screen = repo.screen("");
    screen.keys("H").sees("The work").keys("JJ").loses("deux").sees("▾ on the agent's word");
    screen.keys("G").sees("line 5000").sees("src/count.txt new");
    screen.keys("[[").sees("deux");
}

#[test]
fn a_part_of_a_file_has_the_colours_of_its_own_lines() {
    let repo = Sandbox::with(&[("a.py", "x = 1\n")]);
    let rest = "pass\n".repeat(8);
    repo.write("a.py", format!("# one\n# two\n{rest}return first\n"));
    repo.commit("more");
    repo.crit("comment a.py:11 -m Other.");
    repo.write("a.py", format!("{rest}return second\n"));
    repo.agent().crit("handle R1 -m Done.");
    let mut screen = repo.env("COLORTERM", "truecolor").screen_sized("", 80, 40);
    let is_keyword = |screen: &super::pty::Pty, text: &str| {
        screen.cell(text).fgcolor() == vt100::Color::Rgb(0xd7, 0x9b, 0xf0)
    };
    screen.sees("# one").until("colours", |screen| is_keyword(screen, "return second"));
    // Without the first hunk, the old side has `return` where its blob has the shorter `pass`.
    screen.keys("H").sees("The work").until("the colours of the removed line", |screen| {
        let row = screen.text().lines().position(|row| row.contains("- return first")).unwrap();
        let last_letter = screen.screen().cell(row as u16, screen.find("return second").1 + 5);
        last_letter.unwrap().fgcolor() == screen.cell("return second").fgcolor()
            && is_keyword(screen, "return second")
    });
}

#[test]
fn a_claimed_rename_says_whose_it_is() {
    let repo = two_files();
    repo.crit("comment src/b.txt -m 'Call it c.'");
    repo.git("mv src/b.txt src/c.txt");
    repo.agent().crit("handle R1 -m Renamed.");
    let mut screen = repo.screen("");
    screen.keys("w").sees("▴ answers R1").keys("H").sees("1 of 1").sees("renamed from src/b.txt");
}
