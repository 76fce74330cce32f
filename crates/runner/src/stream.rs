//! An agent's output, from its pipes to events.

use std::io::{self, Write};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use palfrey_agents::{Decoder, Ending, Output};
use palfrey_os::{Heard, Pipe, pipes};
use palfrey_protocol::limits::STREAM_LINE_BYTES;
use palfrey_protocol::{Event, clip};
use palfrey_sandbox::{Child, Exit};

use crate::log::Writer;
use crate::supervisor::Signal;

/// The longest id, name or summary of a tool call.
const LABEL_BYTES: usize = 1024;
/// How many lines can wait for an agent to read them.
const UNREAD_LINES: usize = 256;
const STDERR_TAIL_BYTES: usize = 8192;

/// Feeds the child its input, and sends what it prints and then [`Signal::Exited`]. What it returns takes more input,
/// and ends that when it is dropped.
pub fn pump(child: Child, input: String, signals: SyncSender<Signal>) -> io::Result<SyncSender<String>> {
    let Child { mut stdin, stdout, stderr, exit } = child;
    // An agent may exit, or close its input, without reading all of it.
    let (more, lines) = mpsc::sync_channel::<String>(UNREAD_LINES);
    thread::spawn(move || [input].into_iter().chain(lines).try_for_each(|text| stdin.write_all(text.as_bytes())));
    let tell = move |heard: Heard<Exit>| {
        // Sending fails only when the supervisor is on its way out.
        let _ = signals.send(match heard {
            Heard::Printed(pipe, bytes) => Signal::Printed(pipe, bytes.to_vec()),
            Heard::Exited(exit) => Signal::Exited(exit),
        });
    };
    pipes::follow([stdout, stderr], || exit.wait(), tell).and(Ok(more))
}

/// Turns one turn's bytes into events, in memory that doesn't grow with them.
pub struct Transcriber {
    decoder: Decoder,
    stdout: encoding_rs::Decoder,
    stderr: encoding_rs::Decoder,
    line: String,
    /// The present line is too long to decode, and is being logged in parts.
    overlong: bool,
    stderr_tail: String,
    /// The decoder sees no point in letting the CLI go on.
    pub gave_up: bool,
    /// What is for the supervisor to send, or to ask the owner about.
    pub replies: Vec<Output>,
}

impl Transcriber {
    pub fn new(decoder: Decoder) -> Self {
        let utf8 = || encoding_rs::UTF_8.new_decoder_without_bom_handling();
        let (line, stderr_tail) = (String::new(), String::new());
        Self {
            decoder,
            stdout: utf8(),
            stderr: utf8(),
            line,
            overlong: false,
            stderr_tail,
            gave_up: false,
            replies: vec![],
        }
    }

    pub fn is_over(&self) -> bool {
        self.decoder.is_over()
    }

    pub fn feed(&mut self, log: &mut Writer, pipe: Pipe, bytes: &[u8]) -> io::Result<()> {
        self.take(log, pipe, bytes, false)
    }

    pub fn finish(mut self, log: &mut Writer, exit: Exit, report: Option<&str>) -> io::Result<Ending> {
        self.take(log, Pipe::Stdout, &[], true)?;
        self.take(log, Pipe::Stderr, &[], true)?;
        self.end_line(log)?;
        let exit = match exit {
            Exit::Code(code) => palfrey_agents::Exit::Code(code),
            Exit::Signal(signal) => palfrey_agents::Exit::Signal(signal),
        };
        Ok(self.decoder.finish(exit, &self.stderr_tail, report))
    }

    fn take(&mut self, log: &mut Writer, pipe: Pipe, bytes: &[u8], last: bool) -> io::Result<()> {
        let utf8 = if pipe == Pipe::Stdout { &mut self.stdout } else { &mut self.stderr };
        let mut text = String::with_capacity(utf8.max_utf8_buffer_length(bytes.len()).unwrap_or_default());
        // With that capacity it takes all of the bytes.
        let _ = utf8.decode_to_string(bytes, &mut text, last);
        if text.is_empty() {
            return Ok(());
        }
        if pipe == Pipe::Stderr {
            self.stderr_tail += &text;
            let surplus = self.stderr_tail.len().saturating_sub(STDERR_TAIL_BYTES);
            self.stderr_tail.drain(..self.stderr_tail.ceil_char_boundary(surplus));
            return log.push_pieces(&text, |text, _| Event::Stderr { text });
        }
        if !self.decoder.is_structured() {
            return self.decode(log, &text);
        }
        for piece in text.split_inclusive('\n') {
            self.line += piece;
            if piece.ends_with('\n') {
                self.end_line(log)?;
                self.overlong = false;
            } else if self.line.len() > STREAM_LINE_BYTES {
                self.overlong = true;
                self.end_line(log)?;
            }
        }
        Ok(())
    }

    fn end_line(&mut self, log: &mut Writer) -> io::Result<()> {
        let line = std::mem::take(&mut self.line);
        match line.trim_end_matches(['\r', '\n']) {
            "" => Ok(()),
            line if self.overlong => self.record(log, Output::Unknown { raw: line.to_owned() }),
            line => self.decode(log, line),
        }
    }

    fn decode(&mut self, log: &mut Writer, text: &str) -> io::Result<()> {
        self.decoder.feed(text).into_iter().try_for_each(|output| self.record(log, output))
    }

    fn record(&mut self, log: &mut Writer, output: Output) -> io::Result<()> {
        let label = |text: String| clip(&text, LABEL_BYTES).to_owned();
        let event = match output {
            Output::Text { text, starts } => {
                return log.push_pieces(&text, |text, first| Event::Text { text, starts: starts && first });
            }
            Output::Thinking { text, starts } => {
                return log.push_pieces(&text, |text, first| Event::Thinking { text, starts: starts && first });
            }
            Output::Notice { text } => return log.push_pieces(&text, |text, _| Event::Notice { text }),
            Output::ToolCall { id, name, summary, input } => {
                Event::ToolCall { id: label(id), name: label(name), summary: label(summary), input: log.body(&input)? }
            }
            Output::ToolResult { id, ok, output } => {
                Event::ToolResult { id: label(id), ok, output: log.body(&output)? }
            }
            Output::Unknown { raw } => Event::Unknown { raw: log.body(&raw)? },
            Output::Session { mut session } => {
                session.id = label(session.id);
                Event::Session { session }
            }
            Output::GiveUp => {
                self.gave_up = true;
                return Ok(());
            }
            Output::Send { .. } | Output::Permission(_) | Output::HangUp => {
                self.replies.push(output);
                return Ok(());
            }
        };
        log.push(event)
    }
}
