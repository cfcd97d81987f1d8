//! From bytes to text, and the names that a wrong encoding would tell apart.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::*;
use quick_xml::events::Event;

use crate::Format;
use crate::log::{Log, Place, Stop, numbered_lines};

/// The encodings that spreadsheets save text in.
const USUAL: [&Encoding; 21] = [
    UTF_8,
    WINDOWS_1252,
    WINDOWS_1250,
    WINDOWS_1251,
    WINDOWS_1253,
    WINDOWS_1254,
    WINDOWS_1255,
    WINDOWS_1256,
    WINDOWS_1257,
    WINDOWS_1258,
    WINDOWS_874,
    MACINTOSH,
    IBM866,
    ISO_8859_2,
    ISO_8859_15,
    KOI8_U,
    SHIFT_JIS,
    EUC_JP,
    EUC_KR,
    GBK,
    BIG5,
];

/// The text, in the encoding that the file itself shows, or else that is `given`, or else guessed.
pub fn decode(
    bytes: Cow<[u8]>,
    format: Format,
    given: Option<&'static Encoding>,
    file: Place,
    log: &mut Log,
) -> Result<String, Stop> {
    let is_xml = matches!(format, Format::Xml | Format::XmlNetwork);
    let known = (Encoding::for_bom(&bytes).map(|found| found.0))
        .or(given.filter(|given| !given.is_ascii_compatible()))
        .or_else(|| is_xml.then(|| declared(&bytes))?)
        .or_else(|| (Encoding::utf8_valid_up_to(&bytes) == bytes.len()).then_some(UTF_8))
        .or(given);
    let (text, encoding, is_malformed) = known.unwrap_or_else(|| guess(&bytes)).decode(&bytes);
    let name = encoding.name();
    let first_line = |wanted: fn(char) -> bool| {
        let found = numbered_lines(file, &text).find(|(_, line)| line.contains(wanted));
        let (place, line) = found.unwrap_or((file, ""));
        let mut words = line.split([',', ';', '\t', ' ', '<', '>', '"']);
        (
            place,
            words.find(|word| word.contains(wanted)).unwrap_or(line),
        )
    };
    if is_malformed {
        let (place, word) = first_line(|c| c == char::REPLACEMENT_CHARACTER);
        let cause = format!(
            "`{word}` is not in the encoding {name}; save the file as UTF-8, or give another --encoding"
        );
        return Err(log.problem(place, cause));
    } else if known.is_none() {
        let (place, word) = first_line(|c| !c.is_ascii());
        let text =
            format!("the encoding is guessed to be {name}; if `{word}` is wrong, give --encoding");
        log.note(place, text);
    }
    if encoding.output_encoding() != UTF_8 {
        log.encodings.insert(file.file, encoding);
    }
    // Plain UTF-8 keeps its storage.
    Ok(match text {
        Cow::Borrowed(all) if all.len() == bytes.len() => {
            String::from_utf8(bytes.into_owned()).expect("it has just been decoded")
        }
        text => text.into_owned(),
    })
}

/// Programs declare Unicode whatever they write, so only another encoding says anything.
fn declared(xml: &[u8]) -> Option<&'static Encoding> {
    let Ok(Event::Decl(declaration)) = quick_xml::Reader::from_reader(xml).read_event() else {
        return None;
    };
    let label = declaration.encoding()?.ok()?;
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.output_encoding() != UTF_8)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

/// What a name that was read in this encoding would be in each of the others.
pub fn other_readings(name: &str, encoding: &'static Encoding) -> Vec<String> {
    let bytes = encoding.encode(name).0;
    let read = |other: &&'static Encoding| {
        let text = other.decode_without_bom_handling_and_without_replacement(&bytes)?;
        Some(text.into_owned())
    };
    USUAL.iter().filter_map(read).collect()
}
