//! A picture as a Mermaid flowchart. Its state diagrams have no double circles, dashes or widths.

use super::{FILLS, Picture, Shape};

impl Picture {
    /// Text for a `mermaid` block in Markdown.
    pub fn to_mermaid(&self) -> String {
        let mut lines = vec!["flowchart LR".to_owned()];
        lines.extend(self.legend.iter().map(|note| format!("%% {note}")));
        self.add_statements("", &mut lines);
        for (number, panel) in (1..).zip(&self.panels) {
            let title = format!("rule{number}[\"{}\"]", label(&panel.title));
            let Some(drawing) = &panel.drawing else {
                lines.push(title);
                continue;
            };
            lines.push(format!("subgraph {title}"));
            drawing.add_statements(&format!("rule{number}_"), &mut lines);
            lines.push("end".to_owned());
        }
        lines.join("\n    ") + "\n"
    }

    /// `id` comes before the name of each node.
    fn add_statements(&self, id: &str, lines: &mut Vec<String>) {
        if let Some(initial) = self.initial {
            lines.push(format!("{id}start((\" \")) --> {id}s{initial}"));
            lines.push(format!("style {id}start fill:#000"));
        }
        for node in &self.nodes {
            let name = format!("s{}", node.state);
            let label = label(&[std::slice::from_ref(&name), &node.lines].concat());
            let (open, close, fill) = match node.shape {
                Shape::Plain => ("((", "))", "#fff"),
                Shape::Accepting => ("(((", ")))", FILLS[0]),
                Shape::Output(output) => ("(", ")", FILLS[usize::from(output) % FILLS.len()]),
            };
            lines.push(format!("{id}{name}{open}\"{label}\"{close}"));
            lines.push(format!("style {id}{name} fill:{fill},color:#000"));
        }
        // Links are styled by number, and that from the start is 0.
        for (number, arrow) in (1..).zip(&self.arrows) {
            let (source, line) = (arrow.source, if arrow.is_guess { "-.->" } else { "-->" });
            let target = (arrow.target).map_or(format!("{id}r{source}[\"reject\"]"), |target| {
                format!("{id}s{target}")
            });
            let italics = if arrow.is_phrase {
                ["<i>", "</i>"]
            } else {
                [""; 2]
            };
            lines.push(format!(
                "{id}s{source} {line}|\"{}\"| {target}",
                italics.join(&label(&arrow.lines))
            ));
            lines.extend(
                arrow
                    .uses
                    .map(|_| format!("linkStyle {number} stroke-width:{:.1}px", arrow.width)),
            );
        }
    }
}

/// A label is read as Markdown and HTML, so marks are written as entity codes wherever they could be either.
fn label(lines: &[String]) -> String {
    let line = |line: &String| {
        let characters = Vec::from_iter(line.chars());
        let is_letter = |position: Option<usize>| {
            position
                .and_then(|at| characters.get(at))
                .is_some_and(|c| c.is_alphanumeric())
        };
        let spelled = characters.iter().enumerate().map(|(at, &character)| {
            let is_in_word = is_letter(at.checked_sub(1)) && is_letter(Some(at + 1));
            let is_plain = character.is_alphanumeric()
                // Mermaid spells its own entities with `°` and `¶`.
                || !character.is_ascii() && !character.is_whitespace() && !"°¶".contains(character)
                || " ,/(?".contains(character)
                || "_-.".contains(character) && is_in_word
                || character == ')' && line.starts_with('(');
            if is_plain {
                character.to_string()
            } else {
                format!("#{};", u32::from(character))
            }
        });
        // Any line with `direction TB` in it is taken for that statement, even in quotes.
        spelled
            .collect::<String>()
            .replace("direction ", "direction#32;")
    };
    Vec::from_iter(lines.iter().map(line)).join("<br>")
}
