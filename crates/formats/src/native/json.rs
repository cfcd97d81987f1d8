//! serde_json rounds a number to a float before anyone sees it, so such numbers are made text.

use std::fmt::Write;

use cpnet_core::Fraction;

/// The same JSON, line for line, with quotes around each number that is not a small integer.
pub fn with_exact_numbers(json: String) -> String {
    let bytes = json.as_bytes();
    let (mut exact, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            while let Some(&inner) = bytes.get(at).filter(|&&inner| inner != b'"') {
                at += 1 + usize::from(inner == b'\\');
            }
            at += 1;
        } else if byte == b'-' || byte.is_ascii_digit() {
            let rest = bytes[at..].iter();
            at +=
                (rest.take_while(|byte| byte.is_ascii_digit() || b".eE+-".contains(byte))).count();
            let text = &json[start..at];
            if let (Err(_), Ok(number)) = (text.parse::<i64>(), text.parse::<Fraction>()) {
                exact += &json[std::mem::replace(&mut copied, at)..start];
                // `2.50` is the name `2.5`, but `1e400` must not grow.
                _ = match text.contains(['e', 'E']) && number.to_string().len() > 24 {
                    true => write!(exact, "\"{text}\""),
                    false => write!(exact, "\"{number}\""),
                };
            }
        }
    }
    if copied == 0 {
        json
    } else {
        exact + &json[copied..]
    }
}
