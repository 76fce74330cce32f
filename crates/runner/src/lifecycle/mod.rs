//! What a supervisor does next, as a pure function of its state, an input and the time.

use std::collections::{BTreeSet, VecDeque};

use jiff::SignedDuration;
use palfrey_agents::Outcome;
use palfrey_protocol::limits::{INLINE_BYTES, QUESTION_HOURS};
use palfrey_protocol::{Access, Failure, FailureKind, Permission, Question, SecretQuestion, Status, Time};

/// How long an agent gets to save its conversation after SIGINT.
const GRACE: SignedDuration = SignedDuration::from_secs(3);

/// Names a tool call that waits for its result.
pub type CallId = u64;

#[derive(Debug)]
pub enum Input {
    Message {
        number: u32,
        answers: Option<u64>,
    },
    Ask {
        call: CallId,
        text: String,
        choices: Vec<String>,
    },
    /// The agent's CLI asks whether it may use a tool, or the daemon whether it may use the phone.
    Permit {
        call: CallId,
        tool: String,
        phone_call: Option<u64>,
        text: String,
    },
    /// The daemon asks whether, or with what, to fill a field. The question outlasts the turn.
    AskSecret {
        call: CallId,
        text: String,
        question: Box<SecretQuestion>,
    },
    /// The agent stopped waiting for that call, say at its own time limit.
    CallerLeft(CallId),
    WantAccess {
        reason: String,
        access: Access,
    },
    TurnEnded {
        outcome: Outcome,
        result: Option<String>,
    },
    /// End the run in this state.
    Stop(Status),
    /// The time that [`Lifecycle::deadline`] gave may have come.
    Tick,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    /// Log this message and the state `running`, and start a turn with it.
    Begin(u32),
    /// Log this message and the state `running`, and return it from a call.
    Answer {
        call: CallId,
        number: u32,
    },
    /// Tell a call that its answer will come as a message.
    Dismiss(CallId),
    Announce(Status),
    Interrupt,
    /// End every process of the run. A turn that is going then ends.
    Kill,
    /// End every process of the run, log this state and exit.
    Finish(Status),
}

#[derive(Debug)]
enum Phase {
    Unstarted,
    /// The agent's process is alive. The first question, if any, is before the owner.
    Working {
        asked: VecDeque<Asked>,
    },
    Stopping {
        then: Status,
        kill_at: Option<Time>,
    },
    /// The agent's process has exited, and what it left running stays up.
    Waiting(Question),
    Finished,
}

#[derive(Debug)]
struct Asked {
    question: Question,
    caller: Option<CallId>,
}

#[derive(Debug)]
pub struct Lifecycle {
    phase: Phase,
    seen: BTreeSet<u32>,
    /// Messages that wait for the turn to end.
    queue: VecDeque<u32>,
    /// Access is given between turns, so a request for it waits for the turn to end too.
    wanted: Option<(String, Access)>,
    last_question: u64,
}

impl Lifecycle {
    /// Questions are numbered on from `last_question`, which no earlier one of the run exceeds.
    pub fn new(last_question: u64) -> Self {
        Self { phase: Phase::Unstarted, seen: BTreeSet::new(), queue: VecDeque::new(), wanted: None, last_question }
    }

    pub fn has_seen(&self, number: u32) -> bool {
        self.seen.contains(&number)
    }

    pub fn has_started(&self) -> bool {
        !matches!(self.phase, Phase::Unstarted)
    }

    pub fn is_working(&self) -> bool {
        matches!(self.phase, Phase::Working { .. })
    }

    /// Whether it works with no question before the owner.
    pub fn is_busy(&self) -> bool {
        matches!(&self.phase, Phase::Working { asked } if asked.is_empty())
    }

    /// Whether a turn that ends like this is the agent's last word, with no message, question or request to follow.
    pub fn is_last_word(&self, outcome: &Outcome) -> bool {
        let is_said =
            matches!(outcome, Outcome::Succeeded | Outcome::Failed(Failure { kind: FailureKind::Reported, .. }));
        is_said && self.is_busy() && self.queue.is_empty() && self.wanted.is_none()
    }

    /// How many of this turn's questions are unanswered, whether or not their callers still wait.
    pub fn open_questions(&self) -> usize {
        if let Phase::Working { asked } = &self.phase { asked.len() } else { 0 }
    }

    /// When to send [`Input::Tick`].
    pub fn deadline(&self) -> Option<Time> {
        match &self.phase {
            Phase::Working { asked } => asked.front().map(|open| open.question.expires_at),
            Phase::Waiting(question) => Some(question.expires_at),
            Phase::Stopping { kill_at, .. } => *kill_at,
            Phase::Unstarted | Phase::Finished => None,
        }
    }

    pub fn step(&mut self, input: Input, now: Time) -> Vec<Effect> {
        match input {
            Input::Message { number, answers } if self.seen.insert(number) => self.message(number, answers, now),
            Input::Message { .. } => vec![],
            Input::Ask { call, text, choices } => {
                let question = Question { choices, ..self.question(text, now) };
                self.ask(call, question)
            }
            Input::Permit { call, tool, phone_call, text } => {
                let choices = Permission::CHOICES.map(str::to_owned).into();
                let question = Question { choices, tool: Some(tool), phone_call, ..self.question(text, now) };
                self.ask(call, question)
            }
            Input::AskSecret { call, text, question } => {
                let choices = Permission::CHOICES[if question.saved { 0 } else { 2 }..].iter().map(|&it| it.into());
                let question =
                    Question { choices: choices.collect(), secret: Some(question), ..self.question(text, now) };
                self.ask(call, question)
            }
            Input::CallerLeft(call) => {
                if let Phase::Working { asked } = &mut self.phase {
                    asked.iter_mut().filter(|open| open.caller == Some(call)).for_each(|open| open.caller = None);
                }
                vec![]
            }
            Input::WantAccess { reason, access } => {
                self.wanted = Some((reason, access));
                vec![]
            }
            Input::TurnEnded { outcome, result } => self.turn_ended(outcome, result, now),
            Input::Stop(status) => self.stop(status, now),
            Input::Tick if self.deadline().is_some_and(|deadline| deadline <= now) => self.time_is_up(now),
            Input::Tick => vec![],
        }
    }

    fn question(&mut self, text: String, now: Time) -> Question {
        self.last_question += 1;
        Question {
            id: self.last_question,
            text,
            choices: vec![],
            access: None,
            tool: None,
            phone_call: None,
            secret: None,
            from_message: false,
            expires_at: expiry(now),
        }
    }

    fn message(&mut self, number: u32, answers: Option<u64>, now: Time) -> Vec<Effect> {
        let asked = match &mut self.phase {
            Phase::Unstarted | Phase::Waiting(_) => return vec![self.begin(number)],
            // The daemon still has the message, and starts another supervisor for it.
            Phase::Stopping { .. } | Phase::Finished => return vec![],
            Phase::Working { asked } => asked,
        };
        let Some(answered) = asked.pop_front_if(|open| Some(open.question.id) == answers) else {
            self.queue.push_back(number);
            return vec![];
        };
        let mut effects = vec![match answered.caller {
            Some(call) => Effect::Answer { call, number },
            None => {
                self.queue.push_back(number);
                Effect::Announce(Status::Running)
            }
        }];
        if let Some(next) = asked.front_mut() {
            next.question.expires_at = expiry(now);
            effects.push(announce(&next.question));
        }
        effects
    }

    fn begin(&mut self, number: u32) -> Effect {
        self.phase = Phase::Working { asked: VecDeque::new() };
        Effect::Begin(number)
    }

    fn ask(&mut self, call: CallId, question: Question) -> Vec<Effect> {
        let Phase::Working { asked } = &mut self.phase else { return vec![Effect::Dismiss(call)] };
        // An agent whose call timed out often asks again. The owner may be typing, so the question stays the same one.
        let is_same = |open: &Question| (&open.text, &open.secret) == (&question.text, &question.secret);
        if let Some(same) = asked.iter_mut().find(|open| open.caller.is_none() && is_same(&open.question)) {
            same.caller = Some(call);
            return vec![];
        }
        let effects = if asked.is_empty() { vec![announce(&question)] } else { vec![] };
        asked.push_back(Asked { question, caller: Some(call) });
        effects
    }

    fn turn_ended(&mut self, outcome: Outcome, result: Option<String>, now: Time) -> Vec<Effect> {
        let asked = match std::mem::replace(&mut self.phase, Phase::Finished) {
            Phase::Working { asked } => asked,
            Phase::Stopping { then, .. } => return vec![Effect::Finish(then)],
            other => {
                self.phase = other;
                return vec![];
            }
        };
        let mut effects: Vec<_> = asked.iter().filter_map(|open| open.caller).map(Effect::Dismiss).collect();
        if let Some(number) = self.queue.pop_front() {
            effects.push(self.begin(number));
            return effects;
        }
        // An agent that waits for the owner may well end by saying that it failed. Its CLI breaking is another matter.
        let can_wait = match &outcome {
            Outcome::Succeeded | Outcome::NeedsInput => true,
            Outcome::Failed(failure) => failure.kind == FailureKind::Reported,
            Outcome::Limited { .. } | Outcome::Blocked(_) => false,
        };
        let was_permission = asked.front().is_some_and(|open| open.question.tool.is_some());
        // A permission is for a call that has ended with the turn.
        let open = asked.into_iter().find(|open| open.question.tool.is_none()).filter(|_| can_wait);
        let question = match (open, self.wanted.take_if(|_| can_wait), outcome) {
            (Some(open), wanted, _) => {
                effects.extend(was_permission.then(|| announce(&open.question)));
                (self.phase, self.wanted) = (Phase::Waiting(open.question), wanted);
                return effects;
            }
            (None, Some((reason, access)), _) => Question { access: Some(access), ..self.question(reason, now) },
            (None, None, Outcome::NeedsInput) => {
                let text = result.unwrap_or_default();
                let end = text[text.ceil_char_boundary(text.len().saturating_sub(INLINE_BYTES))..].to_owned();
                Question { from_message: true, ..self.question(end, now) }
            }
            (None, None, Outcome::Succeeded) => return finish(effects, Status::Succeeded),
            (None, None, Outcome::Failed(failure)) => return finish(effects, Status::Failed { failure }),
            (None, None, Outcome::Blocked(reason)) => return finish(effects, Status::Blocked { reason }),
            (None, None, Outcome::Limited { message, resets_at }) => {
                return finish(effects, Status::Limited { message, resets_at });
            }
        };
        effects.push(announce(&question));
        self.phase = Phase::Waiting(question);
        effects
    }

    fn stop(&mut self, then: Status, now: Time) -> Vec<Effect> {
        match self.phase {
            Phase::Working { .. } => {
                self.phase = Phase::Stopping { then, kill_at: Some(Time(now.0 + GRACE)) };
                vec![Effect::Interrupt]
            }
            Phase::Unstarted | Phase::Waiting(_) => {
                self.phase = Phase::Finished;
                vec![Effect::Finish(then)]
            }
            Phase::Stopping { .. } | Phase::Finished => vec![],
        }
    }

    fn time_is_up(&mut self, now: Time) -> Vec<Effect> {
        if let Phase::Stopping { kill_at, .. } = &mut self.phase {
            *kill_at = None;
            return vec![Effect::Kill];
        }
        let message = format!("The question got no answer in {QUESTION_HOURS} hours.");
        let hint = "A reply resumes the conversation.".to_owned();
        self.stop(Status::failed(FailureKind::Unanswered, message, Some(hint)), now)
    }
}

fn expiry(now: Time) -> Time {
    Time(now.0 + SignedDuration::from_hours(QUESTION_HOURS))
}

fn announce(question: &Question) -> Effect {
    Effect::Announce(Status::NeedsInput { question: question.clone() })
}

fn finish(mut effects: Vec<Effect>, status: Status) -> Vec<Effect> {
    effects.push(Effect::Finish(status));
    effects
}

#[cfg(test)]
mod tests;
