//! The `palfrey` binary: the command line, and the wiring of the daemon and its helpers.

mod args;
mod client;
mod commands;
mod daemon;
mod demo_agent;
mod follow;
mod on;
mod programs;
mod prompt;
mod render;
mod service;
mod task_file;

use std::path::Path;
use std::process::ExitCode;

use palfrey_protocol::BROWSER_COMMAND;
use palfrey_protocol::steps::WORK_STEP;
use palfrey_runner::{listener, probe};
use palfrey_work::checks::RUN_CONFINED;

use crate::args::work::Hook;
use crate::render::Out;

fn main() -> ExitCode {
    palfrey_os::process::begin();
    // A run's helpers last as long as it does, so they stay clear of the parser and the memory that it touches.
    let arguments: Vec<_> = std::env::args_os().collect();
    match arguments.get(1..).unwrap_or_default() {
        rest if arguments.first().is_some_and(|own| Path::new(own).ends_with(BROWSER_COMMAND)) => {
            return commands::browser::main(rest);
        }
        [name, rest @ ..] if name == BROWSER_COMMAND => return commands::browser::main(rest),
        [name] if name == palfrey_runner::SANDBOX_INIT => palfrey_sandbox::init(),
        [name, dir] if name == palfrey_runner::SUPERVISE => return helper(palfrey_runner::supervise(Path::new(dir))),
        [name] if name == listener::LISTEN => return helper(listener::listen()),
        [name] if name == probe::CHECK_AGENT => return helper(probe::check()),
        [name] if name == WORK_STEP => return helper(palfrey_work::steps::serve()),
        [name] if name == RUN_CONFINED => return helper(palfrey_work::checks::confined()),
        // A hook runs before each of an agent's tool calls.
        [name, kind] if name == "hook" && (kind == "claude" || kind == "codex") => {
            return ExitCode::from(commands::work::hook::hook(Hook::Claude) as u8);
        }
        [name, text] if name == prompt::READ_LINE => return prompt::read_line(&text.to_string_lossy()),
        [name, text] if name == prompt::READ_SECRET => return prompt::read_secret(&text.to_string_lossy()),
        [name] if name == "--version" => return Out { json: false }.conclude(commands::host::version()),
        _ => {}
    }

    match args::parse(&arguments) {
        Ok(cli) => {
            let out = Out { json: cli.json };
            out.conclude(commands::dispatch(out, cli.command))
        }
        Err(cause) => {
            let json = arguments.iter().take_while(|argument| *argument != "--").any(|argument| argument == "--json");
            Out { json }.usage(&cause)
        }
    }
}

fn helper(outcome: std::io::Result<()>) -> ExitCode {
    outcome.inspect_err(|cause| eprintln!("{cause}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// SQLite names this one function of the C maths library. With it here, no start has to load that library.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[unsafe(no_mangle)]
extern "C" fn log(number: f64) -> f64 {
    libm::log(number)
}
