mod engine;
mod host;
mod rulebook;
mod shell;
mod text;
