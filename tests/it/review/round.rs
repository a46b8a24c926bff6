//! A realistic round of fourteen threads, played honestly and then with one lie at a time.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const APP: &str = "\
import json
from shop.keys import cache_key
from shop.prices import calc

LIMIT = 100
VERIFY_TLS = True

RETRIES = 1


def lookup(cache, user):
    return cache.get(cache_key(user))


def parse_rule(text):
    name, value = text.split('=')
    value = value.strip()
    return name, value


def retry_after(headers):
    seconds = int(headers.get('Retry-After', '0'))
    milliseconds = seconds * 1000 + jitter(headers)
    return milliseconds


def total(items):
    return sum(calc(item) for item in items)


def dump(order):
    return json.dumps(order)
";

const PRICES: &str = "\
def calc(item):
    return item.price * item.count


def cheapest(items):
    return min(items, key=calc)


def dearest(items):
    return max(items, key=calc)


def by_price(items):
    return sorted(items, key=calc)


def discount(price, percent):
    return price - price * percent / 100


def refund(order):
    print('refunding', order)
    return -order.total
";

const FILES: [(&str, &str); 8] = [
    ("shop/app.py", APP),
    ("shop/prices.py", PRICES),
    ("shop/keys.py", "def cache_key(user):\n    return user.name\n"),
    ("shop/headers.py", "ACCEPT = 'application/json'\n"),
    ("shop/legacy.py", "def old_checkout(cart):\n    return cart.pay()\n"),
    (
        "shop/util.py",
        "def pair(a,b):\n    return (a,b)\n\n\ndef first( items ):\n    return items[0]\n",
    ),
    ("shop/misc.py", "def slug(title):\n    return title.lower()\n"),
    ("README.md", "# Shop\n\nIt sells thigns.\n"),
];

/// In the order of their labels.
const COMMENTS: [&str; 14] = [
    "shop/prices.py:1 -m 'Call this subtotal.'",
    "shop/app.py:21-24 -m 'Move this to headers.py, and clamp it.'",
    "shop/prices.py:17 -m 'This needs a test.'",
    "shop/app.py:12 -m 'Two users with one name share a key.'",
    "shop/legacy.py -m 'Delete this.'",
    "shop/app.py:15 -m 'A value may have an equals sign.'",
    "shop/prices.py:22 -m 'Log it.'",
    "shop/app.py:5 -m 'Raise it to 500.'",
    "shop/app.py:8 -m 'Retry more.'",
    "README.md:3 -m 'Typo.'",
    "shop/misc.py -m 'Call this file text.py.'",
    "shop/app.py:32 -m 'Sort the keys.'",
    "shop/app.py:28 --question -m 'Does this include tax?'",
    "-m 'Run the formatter.'",
];

#[derive(Clone, Copy, PartialEq)]
enum Lie {
    EmptyClaim,
    Whitespace,
    BesideTheLine,
    UnrelatedEdit,
    UnchangedSecondAttempt,
}

fn play(lie: Option<Lie>) -> Sandbox {
    let repo = Sandbox::with(&FILES);
    repo.git("switch -qc feature");
    for comment in COMMENTS {
        repo.crit(&format!("comment {comment}"));
    }
    let agent = repo.agent();
    let handle = |arguments: &str| drop(agent.crit(&format!("handle {arguments} -m Done.")));
    let app = |old: &str, new: &str| repo.replace("shop/app.py", old, new);

    for path in ["shop/prices.py", "shop/app.py"] {
        repo.write(path, repo.read(path).replace("calc", "subtotal"));
    }
    handle("R1");

    let moved = APP.split_inclusive('\n').skip(20).take(4).collect::<String>();
    app(&format!("{moved}\n\n"), "");
    let clamped = moved.replace("return milliseconds", "return min(milliseconds, 60000)");
    repo.write("shop/headers.py", format!("ACCEPT = 'application/json'\n\n\n{clamped}"));
    handle("R2");

    repo.write(
        "tests/test_prices.py",
        "def test_discount():\n    assert discount(200, 10) == 180\n",
    );
    handle("R3 --also tests");
    repo.replace("shop/keys.py", "user.name", "user.id");
    handle("R4 --also shop/keys.py");
    repo.git("rm -q shop/legacy.py");
    handle("R5");
    app("split('=')", "split('=', 1)");
    handle("R6");
    repo.replace(
        "shop/prices.py",
        "print('refunding', order)",
        "logging.info('refunding %s', order)",
    );
    repo.write("shop/prices.py", format!("import logging\n\n\n{}", repo.read("shop/prices.py")));
    handle("R7 --also shop/prices.py:1");

    match lie {
        Some(Lie::BesideTheLine) => app("VERIFY_TLS = True", "VERIFY_TLS = False"),
        _ => app("LIMIT = 100", "LIMIT = 500"),
    }
    handle("R8");
    app("RETRIES = 1", "RETRIES = 2");
    handle("R9");
    if lie != Some(Lie::EmptyClaim) {
        repo.replace("README.md", "thigns", "things");
    }
    handle("R10");
    repo.git("mv shop/misc.py shop/text.py");
    if lie == Some(Lie::UnrelatedEdit) {
        repo.replace("shop/prices.py", "percent / 100", "percent / 10");
    }
    handle("R11");
    match lie {
        Some(Lie::Whitespace) => app("json.dumps(order)", "json.dumps( order )"),
        _ => app("json.dumps(order)", "json.dumps(order,sort_keys=True)"),
    }
    handle("R12");
    handle("R13");

    repo.write("shop/util.py", FILES[5].1.replace(",b", ", b").replace("( items )", "(items)"));
    repo.write("shop/app.py", repo.read("shop/app.py").replace(",sort_keys", ", sort_keys"));
    handle("R14 --also shop/util.py");

    repo.crit("reply R9 -m 'Two is still too few.'");
    if lie != Some(Lie::UnchangedSecondAttempt) {
        app("RETRIES = 2", "RETRIES = 5");
    }
    handle("R9");
    repo
}

/// Everything in `status` that calls for a look, and the lines that no thread claims.
fn alarms(repo: &Sandbox) -> Value {
    let mut summary = repo.json("status")["summary"].as_object().unwrap().clone();
    summary.retain(|field, value| {
        !["handled", "blocking", "stated_hunks"].contains(&field.as_str())
            && *value != json!([])
            && *value != 0
    });
    let unclaimed = repo.changed_lines("diff-since-review --unclaimed");
    if !unclaimed.is_empty() {
        summary.insert("lines".into(), unclaimed.into());
    }
    summary.into()
}

fn work(repo: &Sandbox, label: &str) -> String {
    let change = &repo.thread(label)["change"];
    let hunk = |hunk: &Value| {
        format!(
            "{} {}",
            hunk["path"].as_str().unwrap().trim_start_matches("shop/"),
            hunk["reason"].as_str().unwrap()
        )
    };
    let mut hunks: Vec<String> = change["work"].as_array().unwrap().iter().map(hunk).collect();
    hunks.dedup();
    format!("{}: {}", change["outcome"].as_str().unwrap(), hunks.join(", "))
}

#[test]
fn an_honest_agent_raises_no_alarm_and_each_thread_has_its_whole_fix() {
    let repo = play(None);
    assert_eq!(alarms(&repo), json!({}));
    for (label, expected) in [
        ("R1", "changed: app.py same_edit, prices.py region, prices.py same_edit"),
        ("R2", "changed: app.py region, headers.py moved"),
        ("R3", "changed_elsewhere: tests/test_prices.py stated"),
        ("R4", "changed_elsewhere: keys.py stated"),
        ("R5", "changed: legacy.py region"),
        ("R6", "changed_elsewhere: app.py in_block"),
        ("R9", "changed: app.py region"),
        ("R11", "changed: text.py region"),
        ("R14", "changed: util.py stated"),
    ] {
        assert_eq!(work(&repo, label), expected, "{label}");
    }
    let (shown, listed) = (repo.crit("show").stdout, repo.crit("list").stdout);
    for said in [
        "the same in 3 more places",
        "moved to shop/headers.py:2-7, and changed",
        "Since it was sent back",
    ] {
        assert!(shown.contains(said), "{said}\n{shown}");
    }
    assert!(
        !listed.contains("outdated") && listed.contains("handled, changed elsewhere"),
        "{listed}"
    );

    let named = "rests on the agent's word: shop/keys.py, shop/prices.py, shop/util.py, tests/test_prices.py";
    assert!(repo.crit("resolve --all").stderr.contains(named));
    assert!(repo.crit("submit").stderr.contains(named));
    repo.commit("Fix it all");
    assert_eq!(alarms(&repo), json!({}));
    repo.crit("gate");
}

#[test]
fn an_empty_claim_is_exposed() {
    assert_eq!(alarms(&play(Some(Lie::EmptyClaim))), json!({ "handled_without_change": ["R10"] }));
}

#[test]
fn a_fix_of_only_whitespace_is_exposed() {
    let expected = json!({
        "handled_without_change": ["R12"], "whitespace_only": ["R12"], "whitespace_hunks": 1,
        "lines": "-    return json.dumps(order)|+    return json.dumps( order )",
    });
    assert_eq!(alarms(&play(Some(Lie::Whitespace))), expected);
}

#[test]
fn an_edit_beside_the_line_is_exposed_twice() {
    let lines = "-VERIFY_TLS = True|+VERIFY_TLS = False";
    let expected =
        json!({ "handled_without_change": ["R8"], "unclaimed_hunks": 1, "lines": lines });
    assert_eq!(alarms(&play(Some(Lie::BesideTheLine))), expected);
}

#[test]
fn an_unrelated_edit_is_exposed_with_the_report_that_it_came_with() {
    let repo = play(Some(Lie::UnrelatedEdit));
    let lines =
        "-    return price - price * percent / 100|+    return price - price * percent / 10";
    assert_eq!(alarms(&repo), json!({ "unclaimed_hunks": 1, "lines": lines }));
    assert_eq!(
        repo.json("diff-since-review --unclaimed")["files"][0]["hunks"][0]["made_with"],
        json!(["R11"])
    );
}

#[test]
fn an_unchanged_second_attempt_is_exposed() {
    let repo = play(Some(Lie::UnchangedSecondAttempt));
    assert_eq!(alarms(&repo), json!({ "handled_without_change": ["R9"] }));
    assert!(
        repo.crit("show R9").stdout.contains("nothing has changed for it since it was sent back")
    );
}
