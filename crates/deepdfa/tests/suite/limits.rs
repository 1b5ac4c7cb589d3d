//! Runs that are cut short, or capped by the system.

use crate::shell::Shell;

fn with_good_model() -> Shell {
    let shell = Shell::new();
    shell.succeed("cp \"$SAMPLES/protocol.dot\" good.dot && cp good.dot model.dot");
    shell
}

#[test]
fn a_run_that_found_nothing_in_its_time_replaces_no_file() {
    let shell = with_good_model();
    let learn = "deepdfa learn \"$SAMPLES/sessions.csv\" --time-limit 0.000001";
    shell.write("old.csv", "id,label,prediction,trace\n");
    for flags in [
        "-o model.dot",
        "-o model.dot --method generator",
        "-o new.json --suspects old.csv",
    ] {
        shell.fail(&format!("{learn} {flags}"), &["out of time", "before"]);
    }
    assert_eq!(shell.read("model.dot"), shell.read("good.dot"));

    let report = shell.succeed(&format!("{learn} -o new.json")).stdout;
    assert!(
        report.contains("cut short") && !report.contains("random"),
        "{report}"
    );
}

#[cfg(target_os = "linux")]
mod under_a_cap {
    use super::*;

    #[test]
    fn the_sample_is_learned_with_any_number_of_threads() {
        let shell = Shell::new();
        for (cap, threads) in [("-v 300000", 2), ("-v 150000", 64), ("-d 60000", 64)] {
            shell.succeed(&format!(
                "ulimit {cap} && deepdfa learn \"$SAMPLES/sessions.csv\" --threads {threads} -o model.json &&
                 deepdfa compare model.json \"$SAMPLES/protocol.dot\""
            ));
        }
    }

    #[test]
    fn thousands_of_symbols_give_a_model_or_a_message() {
        let shell = Shell::new();
        let trace = |number: usize| {
            let symbols = (0..17).map(|step| format!(" e{}", (number * 17 + step).pow(2) % 9973));
            format!(
                "{}{}\n",
                ["+", "-"][number % 2],
                symbols.collect::<String>()
            )
        };
        shell.write("wide.txt", &(0..2000).map(trace).collect::<String>());
        let learn = "deepdfa learn wide.txt --time-limit 1";
        shell.succeed(&format!("ulimit -v 600000 && {learn} --memory-limit 300MB"));
        shell.succeed(&format!("ulimit -v 400000 && {learn}"));
        for method in ["auto", "deepdfa"] {
            let line = format!("ulimit -v 150000 && {learn} --method {method}");
            shell.fail(&line, &["out of memory", "needs about"]);
        }
    }

    #[test]
    fn a_cap_that_holds_the_search_back_is_named() {
        let shell = Shell::new();
        shell.succeed("deepdfa generate --states 60 --outputs 50 --symbols 3 --traces 5000 --label-noise 0.05 -o classes.jsonl");
        let learn = "deepdfa learn classes.jsonl --time-limit 2 --threads 2";
        for (line, cause) in [
            (format!("ulimit -d 50000 && {learn}"), "the system's cap"),
            (format!("{learn} --memory-limit 35"), "--memory-limit left"),
        ] {
            let ran = shell.succeed(&line);
            ran.assert_told(&[cause]);
            assert!(ran.stdout.contains("a cap on memory"), "{ran:#?}");
        }
        let ran = shell.succeed("ulimit -v 300000 && deepdfa learn \"$SAMPLES/sessions.csv\"");
        assert!(!(ran.stdout + &ran.stderr).contains("memory"));
    }

    #[test]
    fn a_file_too_large_to_read_gives_a_message() {
        let line = "yes '+ a b' | head -n 4000000 | (ulimit -v 100000 && deepdfa inspect -)";
        Shell::new().fail(line, &["out of memory"]);
    }
}
