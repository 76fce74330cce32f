//! Links the binary for a quick start on Linux, since a hook runs before each of an agent's tool calls.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rerun-if-changed=hot.ld");
    let [target, profile, flags, folder] = ["TARGET", "PROFILE", "CARGO_ENCODED_RUSTFLAGS", "CARGO_MANIFEST_DIR"]
        .map(|name| var(name).unwrap_or_default());
    if target.ends_with("-linux-gnu") {
        // Loading the unwinder as a library is a twentieth of the time that a hook takes.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
    // Some other linkers, such as mold, can't read the script.
    let is_usual_linker = var("RUSTC_LINKER").is_err() && !flags.contains("link");
    if target == "x86_64-unknown-linux-gnu" && profile == "release" && is_usual_linker {
        println!("cargo::rustc-link-arg-bins=-T{folder}/hot.ld");
    }
}
