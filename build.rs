//! Checks `policies/*.toml` and compiles them into the index that the binary embeds. A pack with
//! any fault fails the build. It also sets how the binary is linked.

#![allow(
    dead_code,
    unused_imports,
    clippy::print_stdout,
    reason = "it shares modules with the crate, and talks to Cargo on stdout"
)]

#[path = "src/rulebook/mod.rs"]
mod rulebook;
#[path = "src/text/mod.rs"]
mod text;

use std::collections::BTreeSet;
use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

use regex::Regex;

const USUAL_FUNCTIONS: &str = "link/usual-functions.txt";
const USUAL_LIBC: &str = "link/usual-libc.txt";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=policies");
    println!("cargo::rerun-if-changed=Cargo.toml");
    println!("cargo::rerun-if-changed=link");
    tell_linker()?;
    let mut format = DefaultHasher::new();
    for sources in ["Cargo.toml", "policies", "src/rulebook", "src/text"] {
        hash_files(Path::new(sources), &mut format)?;
    }
    println!(
        "cargo::rustc-env=QPOLICY_RULEBOOK_FORMAT={}",
        format.finish()
    );
    match rulebook::build_index::build_index(&read_packs()?) {
        Ok(index) => fs::write(Path::new(&env::var("OUT_DIR")?).join("packs.bin"), index)?,
        Err(faults) => {
            for fault in faults.to_string().lines() {
                println!("cargo::error={fault}");
            }
        }
    }
    Ok(())
}

fn tell_linker() -> Result<(), Box<dyn Error>> {
    if target_has("OS", "linux") && target_has("ENV", "gnu") {
        if !target_has("FEATURE", "crt-static") {
            // Relocating the binary's tables on every start costs more than judging a call.
            println!("cargo::rustc-link-arg-bins=-no-pie");
            // So does loading `libgcc_s`, of which only the unwinder is needed.
            println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
        }
        if env::var("PROFILE")? == "release" && has_default_linker() {
            let script = Path::new(&env::var("OUT_DIR")?).join("order.ld");
            fs::write(&script, ordering_script()?)?;
            println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        }
    }
    // The parsers' depths are set for a stack of 8 MiB, and Windows gives 1 or 2.
    if target_has("ENV", "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    } else if target_has("OS", "windows") {
        println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608");
    }
    Ok(())
}

/// One that a user has chosen, such as mold, may not take a script.
fn has_default_linker() -> bool {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    env::var("RUSTC_LINKER").is_err() && !flags.contains("link")
}

/// A linker script that puts the code of usual calls side by side. Scattered over the binary, it
/// would have a call load nearly all of it.
fn ordering_script() -> io::Result<String> {
    // Every program starts in `crt1.o`.
    let mut script = "SECTIONS { .text.usual : {\n*crt1.o(.text)\n".to_owned();
    for member in fs::read_to_string(USUAL_LIBC)?.lines() {
        script += &format!("*libc.a:{member}(.text .text.*)\n");
    }
    let functions = fs::read_to_string(USUAL_FUNCTIONS)?;
    // The hash in a name changes with the compiler, the target and the version. Then the name without
    // it still finds the function, along with the other instances of a generic one.
    let hashes =
        Regex::new("(17h)[0-9a-f]{16}E.*|(Cs)[0-9A-Za-z]+(_)").map_err(io::Error::other)?;
    let without_hashes = hashes.replace_all(&functions, "$1$2*$3");
    let mut listed = BTreeSet::new();
    for name in functions.lines().chain(without_hashes.lines()) {
        if listed.insert(name) {
            script += &format!("*(.text.{name} .text.unlikely.{name})\n");
        }
    }
    Ok(script + "} } INSERT BEFORE .text;\n")
}

/// Two builds that might read a rulebook differently must not share a cache.
fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    paths.iter().try_for_each(|path| hash_files(path, hasher))
}

fn target_has(property: &str, value: &str) -> bool {
    let values = env::var(format!("CARGO_CFG_TARGET_{property}")).unwrap_or_default();
    values.split(',').any(|other| other == value)
}

/// The name and text of each pack, in the order of the names.
fn read_packs() -> Result<Vec<(String, String)>, Box<dyn Error>> {
    let mut packs = Vec::new();
    for entry in fs::read_dir("policies")? {
        let name = format!("policies/{}", entry?.file_name().display());
        if name.ends_with(".toml") {
            let text = fs::read_to_string(&name)?;
            packs.push((name, text));
        }
    }
    packs.sort();
    Ok(packs)
}
