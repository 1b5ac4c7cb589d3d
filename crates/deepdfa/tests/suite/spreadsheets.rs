//! No spreadsheet finds a formula in our CSV, whether it splits at commas or at semicolons.

use serde_json::json;

use crate::shell::Shell;

const TEXTS: [&str; 6] = ["x;=1+1;", "=1+1", "a; @b", "q;\"+1\"", "end;", "y;-2-3"];

#[test]
fn an_id_with_a_semicolon_is_quoted_and_otherwise_as_it_was() {
    let line =
        "printf 'id,trace\\nx;=1+1;,connect\\n' | deepdfa predict \"$SAMPLES/protocol.dot\" -";
    assert_eq!(
        Shell::new().succeed(line).stdout,
        "id,prediction\n\"x;=1+1;\",reject\n"
    );
}

#[test]
fn no_cell_of_any_table_starts_a_formula() {
    let (shell, mut log) = (Shell::new(), String::new());
    for (position, text) in TEXTS.iter().enumerate() {
        let wrong = TEXTS[(position + 1) % TEXTS.len()];
        for (copy, label) in [*text, text, text, wrong].iter().enumerate() {
            log += &format!(
                "{}\n",
                json!({"id": format!("{text}{position}{copy}"), "trace": [text], "label": label})
            );
        }
    }
    shell.write("log.jsonl", &log);
    for line in [
        "learn log.jsonl -o model.json --suspects -",
        "predict model.json log.jsonl --path",
        "export model.json --to csv",
    ] {
        let table = shell.succeed(&format!("deepdfa {line}")).stdout;
        assert!(table.contains("1+1"), "{table}");
        for delimiter in *b",;" {
            let mut reader = csv::ReaderBuilder::new();
            reader
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true);
            for row in reader
                .from_reader(table.as_bytes())
                .records()
                .map(Result::unwrap)
            {
                let is_formula = |cell: &str| cell.trim_start().starts_with(['=', '+', '-', '@']);
                assert!(!row.iter().any(is_formula), "{row:?} of {table}");
                assert!(delimiter == b';' || row.len() >= 4, "{row:?} of {table}");
            }
        }
    }
}
