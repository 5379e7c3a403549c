//! When a failure is a kill.

use std::time::Duration;

use mutants_os::{End, Limit};
use mutants_report::{Verdict, Via};

use super::world::ended;
use crate::cache::{Outcome, Steadiness};
use crate::execute::{Decision, KillPolicy, Purpose, Run, Traits};

const SLOW: Traits = Traits {
    is_cheap: false,
    is_unsteady: false,
    has_effects: false,
};

/// Plays these results in turn, and writes down each attempt: `F`irst, `R`epeat or `C`ontrol, with
/// a `!` if it is alone. Every result must be used.
#[track_caller]
fn play(policy: &KillPolicy, results: &str) -> (Outcome, String) {
    let (mut results, mut attempts) = (results.split(' '), Vec::new());
    let judged = policy.judge(|attempt| {
        let purpose = match attempt.purpose {
            Purpose::First => "F",
            Purpose::Repeat => "R",
            Purpose::Control => "C",
        };
        attempts.push(format!(
            "{purpose}{}",
            if attempt.is_alone { "!" } else { "" }
        ));
        Ok(match results.next().expect("too many attempts") {
            "pass" => ended(End::Exited(0)),
            "fail" => ended(End::Exited(101)),
            "unwatched" => Run {
                is_isolated: false,
                ..ended(End::Exited(101))
            },
            "compiled" => Run {
                has_compiled: true,
                ..ended(End::Exited(101))
            },
            "brief" => Run {
                wall: Duration::from_millis(150),
                ..ended(End::Exited(101))
            },
            "killed" => ended(End::Signalled(9)),
            "late" => ended(End::Exceeded(Limit::Wall)),
            other => panic!("{other}"),
        })
    });
    assert_eq!(results.next(), None, "too few attempts");
    (judged.unwrap().0, attempts.join(" "))
}

fn steady(traits: Traits) -> KillPolicy {
    KillPolicy::new(traits, Steadiness::Steady)
}

#[test]
fn a_cause_outside_the_test_is_ruled_out_first() {
    for (results, attempts) in [
        ("killed pass", "F F!"),
        ("killed killed pass", "F F! F!"),
        ("unwatched pass", "F F!"),
        ("late pass", "F F"),
    ] {
        let policy = steady(SLOW);
        assert_eq!(play(&policy, results), (Outcome::Passed, attempts.into()));
        assert_eq!(policy.steadiness(), Steadiness::Steady);
    }
}

#[test]
fn a_mutant_that_always_runs_out_of_time_is_a_timeout() {
    let (outcome, _) = play(&steady(SLOW), "late late pass");
    assert_eq!(outcome.kill().unwrap().limit, Some(Limit::Wall));
}

#[test]
fn the_first_kills_of_a_test_are_tried_again_and_later_ones_are_not() {
    let policy = steady(SLOW);
    assert_eq!(play(&policy, "fail fail pass").1, "F R C");
    for _ in 0..14 {
        assert_eq!(play(&policy, "fail fail").1, "F R");
    }
    let (trusted, attempts) = play(&policy, "fail");
    assert!(policy.upholds(&trusted) && trusted.kill().is_some());
    assert_eq!(attempts, "F");
    assert!(!KillPolicy::new(SLOW, Steadiness::Doubted).upholds(&trusted));
}

#[test]
fn a_slow_test_whose_bad_luck_lasts_is_flaky() {
    assert_eq!(play(&steady(SLOW), "fail fail fail").0, Outcome::Flaky);
}

#[test]
fn a_first_kill_that_takes_under_a_second_must_fail_four_times_running() {
    let policy = steady(SLOW);
    assert_eq!(play(&policy, "brief brief brief brief pass").1, "F R R R C");
    assert_eq!(play(&policy, "brief brief").1, "F R");
}

#[test]
fn runs_with_no_mutant_earn_a_test_trust_or_show_it_flaky() {
    let (passing, failing) = (steady(SLOW), steady(SLOW));
    passing.earn_trust(|_| Ok(ended(End::Exited(0)))).unwrap();
    assert_eq!(play(&passing, "fail pass").1, "F C");
    failing.earn_trust(|_| Ok(ended(End::Exited(101)))).unwrap();
    assert_eq!(play(&failing, "fail").0, Outcome::Flaky);
}

#[test]
fn a_cheap_test_must_fail_four_times_running_for_its_first_kills() {
    let cheap = Traits {
        is_cheap: true,
        ..SLOW
    };
    assert_eq!(
        play(&steady(cheap), "fail fail fail fail pass").1,
        "F R R R C"
    );
    assert_eq!(play(&steady(cheap), "compiled compiled pass").1, "F R C");
    assert_eq!(
        play(&steady(cheap), "fail fail fail pass fail").0,
        Outcome::Flaky
    );
}

#[test]
fn a_test_that_the_outside_can_break_has_a_control_for_each_kill() {
    let policy = steady(Traits {
        has_effects: true,
        ..SLOW
    });
    let (first, attempts) = play(&policy, "fail fail pass");
    assert_eq!((first.kill().is_some(), &*attempts), (true, "F R! C"));
    assert_eq!(
        play(&policy, "fail fail fail"),
        (Outcome::Flaky, "F R C".into())
    );
    assert!(!policy.upholds(&first));
}

#[test]
fn a_control_that_is_killed_from_outside_makes_no_test_flaky() {
    let policy = steady(SLOW);
    assert!(play(&policy, "fail fail killed pass").0.kill().is_some());
}

#[test]
fn a_race_in_the_mutant_is_told_from_a_flaky_test() {
    let note = |results| {
        let outcomes = [("adds".into(), play(&steady(SLOW), results).0)];
        let decision = Decision::of(Via::Switch, Vec::new(), &outcomes);
        assert_eq!(decision.verdict, Verdict::Flaky);
        decision.note.unwrap()
    };
    assert!(note("fail pass pass pass pass").starts_with("adds catches it only sometimes"));
    assert!(
        note("fail pass pass fail")
            .starts_with("only adds failed, and it also fails with no mutant")
    );
}

#[test]
fn a_doubted_test_still_kills_what_it_fails_on_every_time() {
    let policy = KillPolicy::new(SLOW, Steadiness::Doubted);
    let (outcome, attempts) = play(&policy, "fail fail fail pass");
    assert!(policy.upholds(&outcome) && outcome.kill().is_some());
    assert_eq!(attempts, "F R R C");
}
