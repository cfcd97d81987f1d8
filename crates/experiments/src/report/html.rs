//! The Markdown report as one page that needs no other file.

use base64::prelude::{BASE64_STANDARD, Engine};
use pulldown_cmark::{Event, Options, Parser, Tag, TextMergeStream, html};

use super::{FOLDER, Report, TITLE, anchor};

impl Report {
    /// The report as an HTML page that holds its own pictures.
    pub fn html(&self) -> String {
        let markdown = self.markdown();
        let mut events = Vec::from_iter(TextMergeStream::new(Parser::new_ext(
            &markdown,
            Options::ENABLE_TABLES,
        )));
        for at in 1..events.len() {
            match &mut events[at - 1..=at] {
                [Event::Start(Tag::Heading { id, .. }), Event::Text(title)] => {
                    *id = Some(anchor(title).into())
                }
                [Event::Start(Tag::Image { dest_url, .. }), _] => {
                    if let Some(file) = self
                        .files()
                        .find(|file| **dest_url == format!("{FOLDER}/{}", file.name))
                    {
                        *dest_url = format!(
                            "data:image/svg+xml;base64,{}",
                            BASE64_STANDARD.encode(&file.contents)
                        )
                        .into();
                    }
                }
                _ => {}
            }
        }
        let mut body = String::new();
        html::push_html(&mut body, events.into_iter());
        format!(
            include_str!("page.html"),
            title = TITLE,
            style = include_str!("page.css"),
            body = body
        )
    }
}
