//! Answers that are worked out once for each name, since every rule about a command asks again.

use std::cell::RefCell;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Memo<Answer>(RefCell<BTreeMap<String, Answer>>);

impl<Answer: Clone> Memo<Answer> {
    /// `work_out` may itself ask about other names.
    pub fn get(&self, name: &str, work_out: impl FnOnce() -> Answer) -> Answer {
        if let Some(known) = self.0.borrow().get(name) {
            return known.clone();
        }
        let answer = work_out();
        self.0.borrow_mut().insert(name.to_owned(), answer.clone());
        answer
    }
}
