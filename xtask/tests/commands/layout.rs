//! Tables as they were published, LaTeX, and what a figure holds.

use std::fs;
use std::process::Command;

use crate::drawing::{SHOWN, recorded};
use crate::project::in_repository;
use crate::{Lab, assert_has};

#[test]
fn a_main_table_has_the_published_layout_and_opens_the_overview() {
    let lab = recorded();
    let main = SHOWN.replacen("title = \"Main\"", "title = 'τ ≥ ω'\nmain = true", 1);
    let rows = r#""99 ± 1"], ["a|b_<i> 5%", "sat", "o.o.m."]]"#;
    lab.write("experiments/tiny.toml", main.replace(r#""99 ± 1"]]"#, rows));
    lab.succeed("report");
    let table = [
        "| Problem | DeepDFA<br>Test acc. | SAT<br>Test acc. |",
        r"5%<br>*Paper* | 80±14.1<br>*99±1* | \> 10 s (3), \> 4 GB (1)<br>*o.o.m.* |",
    ];
    let overview = lab.read("results/README.md");
    assert_has(overview.split_once("| Claim |").unwrap().0, &table);
    assert_has(&lab.read("results/tiny/table.md"), &table);
    assert_has(&lab.read("results/tiny/table-full.md"), &["| EDSM† |"]);
    assert_has(
        &lab.read("results/tiny/table.tex"),
        &[
            r"\label{tab:tiny}",
            r"$\tau$ $\geq$ $\omega$",
            r"\toprule",
            r"\cmidrule(lr){2-2}",
            r"\textit{99 $\pm$ 1}",
        ],
    );
}

#[test]
fn a_figure_marks_runs_with_no_automaton_and_leaves_its_caption_to_the_page() {
    let lab = recorded();
    let svg = lab.read("results/tiny/states.svg");
    assert_has(&svg, &["No automaton", "> none <"]);
    assert!(!svg.contains("Boxes") && !svg.contains("Profile"));
    assert_has(
        &lab.read("results/tiny/README.md"),
        &["**States.** Boxes", "A cross marks"],
    );
}

#[test]
#[ignore = "needs pdflatex"]
fn every_committed_table_compiles_with_a_label_of_its_own_and_fits_a_page() {
    let folders = fs::read_dir(in_repository("results")).unwrap();
    let files = folders.filter_map(|folder| fs::read_dir(folder.unwrap().path()).ok());
    let paths = files.flatten().map(|file| file.unwrap().path());
    let tables = paths.filter(|path| path.extension().is_some_and(|ending| ending == "tex"));
    let tables = Vec::from_iter(tables.map(|path| fs::read_to_string(path).unwrap()));
    assert!(tables.len() > 4 && tables.iter().all(|table| table.contains(r"\label{tab:")));
    let lab = Lab::new("");
    let preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}";
    lab.write(
        "all.tex",
        format!(
            "{preamble}\n{}\\end{{document}}",
            tables.join("\\clearpage\n")
        ),
    );
    let mut latex = Command::new("pdflatex");
    latex
        .args(["-halt-on-error", "-draftmode", "all.tex"])
        .current_dir(lab.path(""));
    // The second pass reads the labels.
    let [_, log] = [(); 2].map(|()| latex.output().unwrap());
    let text = String::from_utf8_lossy(&log.stdout);
    assert!(log.status.success(), "{text}");
    for fault in ["Overfull", "too large", "multiply"] {
        assert!(!text.contains(fault), "{text}");
    }
}
