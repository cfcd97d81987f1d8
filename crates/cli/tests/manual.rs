//! Runs the examples in the docs and in `--help`.

mod common;

use std::path::{Path, PathBuf};

use common::{Folder, root};

fn pages(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        match path.extension() {
            None if path.is_dir() => found.extend(pages(&path)),
            Some(extension) if extension == "md" => found.push(path),
            _ => {}
        }
    }
    found
}

fn all_pages() -> Vec<(PathBuf, String)> {
    let paths = pages(&root().join("docs"))
        .into_iter()
        .chain([root().join("README.md")]);
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.split_once('\n'))
}

#[test]
fn console_blocks_print_what_they_show() {
    let mut count = 0;
    for (path, page) in all_pages() {
        let folder = Folder::new();
        for (_, block) in blocks(&page).filter(|(language, _)| *language == "console") {
            for example in format!("\n{block}").split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let printed = match command.strip_prefix("cat ") {
                    Some(file) => std::fs::read_to_string(folder.path(file)).unwrap(),
                    None => folder.run(command).stdout,
                };
                assert_eq!(
                    printed.trim_end(),
                    shown.trim_end(),
                    "{}: {command}",
                    path.display()
                );
                count += 1;
            }
        }
    }
    assert!(count > 20, "only {count} examples were found");
}

#[test]
fn the_files_on_the_format_pages_open() {
    let (folder, mut count) = (Folder::new(), 0);
    for path in pages(&root().join("docs/formats")) {
        let page = std::fs::read_to_string(&path).unwrap();
        for (format, text) in
            blocks(&page).filter(|block| ["csv", "ron", "json", "xml"].contains(&block.0))
        {
            let file = folder.path(&format!("example.{format}"));
            std::fs::write(&file, text).unwrap();
            let model = cpnet_formats::read(&file).map(drop);
            let read = model.or_else(|error| {
                cpnet_formats::read_dataset(&file, None)
                    .map(drop)
                    .map_err(|_| error)
            });
            assert_eq!(read, Ok(()), "{}", path.display());
            count += 1;
        }
    }
    assert!(count > 5, "only {count} files were found");
}

#[test]
fn links_lead_to_files() {
    for (path, page) in all_pages() {
        let targets = page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(
                path.with_file_name(target).exists(),
                "{}: {target}",
                path.display()
            );
        }
    }
}

#[test]
fn each_command_has_an_example_that_runs() {
    let mut commands = vec!["cpnet".to_owned()];
    while let Some(command) = commands.pop() {
        let folder = Folder::new();
        let help = folder.run(&format!("{command} --help")).stdout;
        let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
        let names = listed.map_while(|line| line.split_whitespace().next());
        commands.extend(
            names
                .filter(|name| *name != "help")
                .map(|name| format!("{command} {name}")),
        );

        let examples = help.lines().skip_while(|line| !line.starts_with("Example"));
        let examples: Vec<_> = examples
            .filter_map(|line| line.find("cpnet ").map(|at| &line[at..]))
            .collect();
        assert!(!examples.is_empty(), "{command} has no example");
        // An interview needs somebody to answer.
        for example in examples
            .iter()
            .filter(|e| !e.contains("elicit") || e.contains("--simulate"))
        {
            let done = folder.run(example.split(" > ").next().unwrap());
            assert_eq!(done.status, 0, "{example}: {}", done.stderr);
        }
    }
}
