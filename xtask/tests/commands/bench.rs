use crate::{Lab, assert_has};

#[test]
fn the_benchmark_reports_answers_and_an_absent_peer_and_can_be_redrawn() {
    let lab = Lab::new(include_str!("../../src/bench/sweep.toml"));
    lab.succeed("bench --only learning --rounds 1 --python no-such-python");
    assert_has(
        &lab.read("results/bench/table.md"),
        &[
            "Default learner",
            "| right |",
            "| wrong: ",
            "AALpy RPNI | not run",
            "Python did not start",
        ],
    );
    lab.succeed("report --check");
}
