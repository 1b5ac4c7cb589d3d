//! Choices and verdicts on made-up records.

use deepdfa_harness::{Experiment, Outcome, Profile, Record};

use crate::drawing::changed;
use crate::{Lab, assert_has};

/// The page for one claim on ten runs, which have these test accuracies on 300 words each.
fn judged(claim: &str, accuracies: [f64; 10]) -> String {
    let lab = Lab::new(&format!(
        "title = 'Judged'\ncommand = 'ablation'
        problems = [{{ name = 'T', target = 'tomita', language = 4, instances = 10, train = {{ lengths = [0, 8], size = 9 }} }}]
        methods = [{{ name = 'edsm', time_limit = 1 }}]
        figures = [{{ name = 'box', title = 'Box', kind = 'box', x = 'problem', y = 'states' }}]
        [[claims]]\ntext = 'Claim.'\nmethod = 'edsm'\nrule.at_least = 100\n{claim}"
    ));
    let experiment = Experiment::load(&lab.path("experiments/tiny.toml")).unwrap();
    let mut records = experiment.planned(Profile::Standard).unwrap();
    for (run, accuracy) in records.iter_mut().zip(accuracies) {
        (run.outcome, run.states, run.target_states) = (Outcome::Finished, Some(4), Some(4));
        (run.test_traces, run.test_accuracy, run.exact) =
            (Some(300), Some(accuracy), Some(accuracy == 1.0));
    }
    lab.write("results/tiny/runs.csv", Record::to_csv(&records));
    lab.succeed("report");
    lab.read("results/tiny/README.md")
}

fn perfect_but(count: usize, accuracy: f64) -> [f64; 10] {
    std::array::from_fn(|run| if run < count { accuracy } else { 1.0 })
}

#[test]
fn a_mean_may_fall_short_by_its_sampling_error_and_no_more() {
    let claim = "measure = 'test_accuracy'";
    let page = judged(claim, perfect_but(2, 0.995));
    assert_has(&page, &["**holds within sampling error**", "99.9 ± 0.2"]);
    assert_has(&judged(claim, [0.99; 10]), &["**does not hold**"]);
    assert_has(&judged(claim, [1.0; 10]), &["**holds**"]);
}

#[test]
fn a_wide_shortfall_or_a_missing_measure_never_holds() {
    assert_has(
        &judged("measure = 'test_accuracy'", perfect_but(1, 0.5)),
        &["**unsettled**", "at all runs: 95"],
    );
    assert_has(
        &judged("measure = 'mixed_accuracy'", [1.0; 10]),
        &["**not tested**", "not measured"],
    );
}

#[test]
fn one_failure_refutes_always() {
    assert_has(
        &judged("measure = 'exact'", perfect_but(1, 0.99)),
        &["**does not hold**"],
    );
}

#[test]
fn a_median_stands_beside_the_share_of_exact_runs() {
    let claim = "measure = 'test_accuracy'\nstatistic = 'median'";
    assert_has(
        &judged(claim, perfect_but(4, 0.5)),
        &["**holds**", "median 100, with 6/10 exact"],
    );
    assert_has(
        &judged(claim, perfect_but(6, 0.5)),
        &["**does not hold**", "median 50, with 4/10 exact"],
    );
}

#[test]
fn a_caption_counts_the_runs_of_every_dataset() {
    let page = judged("measure = 'exact'", [1.0; 10]);
    assert_has(
        &page,
        &["**Box.**", "EDSM: 10 runs, each with its own data and seed"],
    );
}

#[test]
fn a_tie_on_dev_goes_to_training_accuracy() {
    let lab = changed("D30", |run| run.train_accuracy = Some(1.0));
    assert_has(&lab.read("results/tiny/table.md"), &["| DeepDFA | D30 |"]);
    // Of seeds that tie, the better half is the two that fit, with 60 and 70% on the test.
    let lab = changed("D10", |run| {
        run.dev_accuracy = Some(1.0);
        run.train_accuracy = Some(if run.repeat < 2 { 0.9 } else { 1.0 });
    });
    assert_has(
        &lab.read("results/tiny/table.md"),
        &["| DeepDFA | D10 | 4 | 65 ± 7.1 |"],
    );
}
