use super::{assert_held, gated};

#[test]
fn a_commit_with_an_earlier_attempt_is_held() {
    for (first, second, file) in [
        ("sed -i s/risky/wrong/ work.txt", "sed -i s/wrong/right/ work.txt", "work.txt"),
        ("sed -i 's/risky line/safe\\nleft over/' work.txt", "sed -i /left/d work.txt", "work.txt"),
        ("sed -i s/risky/wrong/ work.txt", "sed -i /wrong/d work.txt", "work.txt"),
        (
            "sed -i s/risky/right/ work.txt; echo junk >>other.txt",
            "echo other >other.txt",
            "other.txt",
        ),
        ("echo wrong >>other.txt", "sed -i s/wrong/right/ other.txt", "other.txt"),
        ("printf '\\0a' >other.txt", "printf '\\0b' >other.txt", "other.txt"),
    ] {
        for is_sent_back in [true, false] {
            let repo = gated();
            repo.crit("comment work.txt:2 -m x");
            let handle = "git crit handle R1 --agent claude -m done";
            let handle = format!("{handle} --also {file} || {handle}");
            repo.sh(&format!("{first}; {handle}; git commit -qam first")).ok();
            if is_sent_back {
                repo.crit("reopen R1 -m No.");
            }
            repo.sh(&format!("{second}; {handle}; git crit resolve R1")).ok();
            assert!(
                assert_held(&repo, "feature").contains(&format!("git add -- {file}")),
                "{second}"
            );
            repo.sh("git commit -qam second; git switch -q main").ok();
            assert!(
                assert_held(&repo, "feature~:refs/heads/feature").contains("in a later commit")
            );
            repo.git("push -q origin feature");
        }
    }
}

#[test]
fn half_of_a_fix_is_held() {
    for target in ["a.txt:5-9", "a.txt"] {
        let repo = gated();
        repo.crit(&format!("comment {target} -m x"));
        repo.set_line(5, "five\n");
        repo.commit("half");
        repo.set_line(9, "nine\n");
        repo.sh("git crit handle R1 --agent claude -m done; git crit resolve R1").ok();
        assert_held(&repo, "feature");
    }
}

#[test]
fn work_in_progress_on_a_committed_fix_passes() {
    let repo = gated();
    repo.sh("git crit comment work.txt:2 -m x; sed -i s/risky/safe/ work.txt; git crit resolve R1; git commit -qam fix").ok();
    repo.sh("sed -i s/safe/safer/ work.txt; git push -q origin feature; git commit -qam better")
        .ok();
    repo.sh("sed -i s/safer/safest/ work.txt; git push -q origin feature").ok();
}

#[test]
fn only_a_person_who_names_resolved_threads_alone_waives_it() {
    let repo = gated();
    repo.sh("git crit comment work.txt:2 -m x; sed -i s/risky/safe/ work.txt; git crit resolve R1")
        .ok();
    repo.sh("git crit comment -m y; git crit resolve R1 R2; git config crit.agentsMayResolve true")
        .ok();
    repo.agent().crit("resolve R1");
    assert_held(&repo, "feature");
}
