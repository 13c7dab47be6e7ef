//! String work that every layer shares: globs, braces, paths and safe display.

mod amounts;
pub mod braces;
mod display;
pub mod glob;
pub mod json;
pub mod path;
pub mod path_glob;
mod spelling;
pub mod strings;
mod unknown;
mod windows_path;
mod words;

pub use amounts::{counted, in_bytes};
pub use display::{one_line, printable, printable_json, shorten};
pub use spelling::{nearest, suggest};
pub use unknown::{UNKNOWN, is_known, is_unknown};
pub use words::{first_word, is_cmdlet, is_name, quote, split_pattern, typed};

/// `text` without the byte order mark that Windows editors put in front of it.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// `text` with LF line ends and no byte order mark. One that is clean already is not copied.
pub fn as_clean(text: String) -> String {
    if text.contains('\r') || without_bom(&text).len() < text.len() {
        without_bom(&text).replace("\r\n", "\n")
    } else {
        text
    }
}
