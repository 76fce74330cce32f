//! Asking the person at the terminal for a line, with editing, and with a paste taken as one answer.
//!
//! The editor runs in a child process, because a question that is answered elsewhere has to take its prompt away.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitCode, Stdio};

use palfrey_os::process::own_program;
use palfrey_os::terminal::Modes;
pub use palfrey_os::terminal::discard_typed;
use palfrey_protocol::{Code, Error, Result};
use rustyline::error::ReadlineError;

use crate::render::{Out, tell};

/// The hidden argument on which the binary calls [`read_line`]. The prompt follows it.
pub const READ_LINE: &str = "read-line";
/// Likewise for [`read_secret`].
pub const READ_SECRET: &str = "read-secret";
const INTERRUPTED: u8 = 130;
/// Ctrl-C, Ctrl-D and Ctrl-U.
const INTERRUPT: u8 = 3;
const END_OF_INPUT: u8 = 4;
const KILL_LINE: u8 = 21;
const END_BRACKETED_PASTE: &str = "\x1b[?2004l";

pub enum Typed {
    Line(String),
    /// A blank line, or the end of input.
    Nothing,
    Interrupt,
}

pub struct Prompt {
    editor: Child,
    answer: io::PipeReader,
    modes: Option<Modes>,
}

pub fn ask(text: &str) -> Result<Typed> {
    Prompt::open(text)?.answer()
}

/// Anything but a yes is a no.
pub fn confirm(question: &str) -> Result<bool> {
    Ok(matches!(ask(question)?, Typed::Line(answer) if is_yes(&answer)))
}

/// For a command that was given no `--yes`. Fails with `refusal` unless the person says yes.
pub fn require_yes(out: Out, question: &str, refusal: &str) -> Result<()> {
    match out.is_interactive() {
        true if confirm(question)? => Ok(()),
        true => Err(Error::new(Code::Forbidden, refusal)),
        false => Err(Error::new(Code::Forbidden, refusal).hint("To mean it with no terminal, add --yes.")),
    }
}

pub fn is_yes(line: &str) -> bool {
    ["y", "yes"].iter().any(|yes| line.trim().eq_ignore_ascii_case(yes))
}

impl Prompt {
    pub fn open(text: &str) -> Result<Self> {
        Self::start(READ_LINE, text)
    }

    /// What is typed is not shown.
    pub fn masked(text: &str) -> Result<Self> {
        Self::start(READ_SECRET, text)
    }

    fn start(reader: &str, text: &str) -> Result<Self> {
        discard_typed();
        let modes = Modes::now();
        let start = || {
            let (answer, theirs) = io::pipe()?;
            // The editor draws on its standard output, which here is the terminal even if ours is a file.
            let mut editor = Command::new(own_program()?);
            editor.args([reader, text]).stdout(Stdio::from(io::stderr())).stderr(theirs);
            io::Result::Ok(Self { editor: editor.spawn()?, answer, modes })
        };
        start().map_err(Error::doing("ask at the terminal"))
    }

    /// Readable once there is an answer.
    pub fn pending(&self) -> &io::PipeReader {
        &self.answer
    }

    pub fn answer(mut self) -> Result<Typed> {
        let mut line = String::new();
        let ended = self.answer.read_to_string(&mut line).and_then(|_| self.editor.wait());
        self.modes = None;
        match ended.map_err(Error::doing("read the answer"))?.code() {
            Some(0) if line.trim().is_empty() => Ok(Typed::Nothing),
            Some(0) => Ok(Typed::Line(line)),
            Some(1) => Err(Error::invalid(format!("Could not read that line: {line}."))),
            _ => Ok(Typed::Interrupt),
        }
    }
}

impl Drop for Prompt {
    fn drop(&mut self) {
        // Each of these fails only if the editor, or the terminal, has gone already.
        if let Some(modes) = &self.modes {
            let _ = self.editor.kill().and_then(|()| self.editor.wait());
            let _ = modes.restore();
            let _ = io::stderr().write_all(END_BRACKETED_PASTE.as_bytes());
        }
        // It was meant neither as the next answer nor for the shell.
        discard_typed();
    }
}

/// The editor's process. It writes the answer to its standard error.
pub fn read_line(text: &str) -> ExitCode {
    match rustyline::DefaultEditor::new().and_then(|mut editor| editor.readline(text)) {
        Ok(line) => io::stderr().write_all(line.as_bytes()).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
        Err(ReadlineError::Eof) => ExitCode::SUCCESS,
        Err(ReadlineError::Interrupted) => ExitCode::from(INTERRUPTED),
        Err(cause) => {
            tell(&cause.to_string());
            ExitCode::FAILURE
        }
    }
}

/// Like [`read_line`], and shows nothing. Ctrl-C ends only this process's wait, so the terminal is always put back.
pub fn read_secret(text: &str) -> ExitCode {
    let read = |modes: Modes| {
        modes.mask()?;
        io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())?;
        let mut typed = Vec::new();
        let ending = loop {
            let mut byte = [END_OF_INPUT];
            let _count = io::stdin().read(&mut byte)?;
            match byte[0] {
                ending @ (b'\r' | b'\n' | INTERRUPT | END_OF_INPUT) => break ending,
                8 | 127 => while typed.pop().is_some_and(|byte| byte & 0xc0 == 0x80) {},
                KILL_LINE => typed.clear(),
                byte => typed.push(byte),
            }
        };
        modes.restore().and_then(|()| io::stdout().write_all(b"\n"))?;
        io::stderr().write_all(&typed).and(Ok(if ending == INTERRUPT { INTERRUPTED } else { 0 }))
    };
    Modes::now().and_then(|modes| read(modes).ok()).map_or(ExitCode::FAILURE, ExitCode::from)
}
