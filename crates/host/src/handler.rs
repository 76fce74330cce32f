//! The handler behind every transport: authorisation, once, and then the way to each method.

use std::sync::atomic::Ordering;

use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use palfrey_protocol::limits::NAME_CHARS;
use palfrey_protocol::relay::{News, Uplink};
use palfrey_protocol::rpc::{self, Call, Credential, Method, Redeem, owner_only};
use palfrey_protocol::service::{Delivery, Handler, Pages, Request};
use palfrey_protocol::{
    Code, Entry, Environment, Errands, Error, FeedItem, HostId, LINEAR_HOOK, Principal, Result, Role, RunId, Time,
};
use palfrey_rules::OWNER;
use palfrey_store::{RequestKey, Store};
use palfrey_work::caller;
use serde_json::Value;
use tokio::sync::watch;

use crate::environment::Lent;
use crate::remote::{self, pairing};
use crate::runs::{commands, files, start, transcript};
use crate::unattended::{alerts, queue, slots, usage, webhook};
use crate::{
    Host, agents, attachments, browser, checkup, clients, environment, linear, outbox, palmier, passwords, phone,
    projects, push, secrets, settings, streams, tasks, updates, work,
};

/// One request on its way through a method.
pub struct Context<'a> {
    pub host: &'a Host,
    pub who: Principal,
    key: Option<RequestKey>,
}

impl<'a> Context<'a> {
    /// For what the daemon does by itself.
    pub fn of_daemon(host: &'a Host) -> Self {
        Self { host, who: Principal { client: None, role: Role::Owner }, key: None }
    }

    /// For a part of this request, whose id is taken up by the whole.
    pub fn unkeyed(&self) -> Self {
        Self { host: self.host, who: self.who.clone(), key: None }
    }

    /// A text that only repeats of this request share.
    pub fn request(&self) -> Option<String> {
        self.key.as_ref().map(|key| format!("{} {} {:?}", key.client, key.id, key.fingerprint))
    }

    pub fn is_repeat(&self) -> bool {
        self.key.as_ref().is_some_and(|key| self.host.lock().store.recall(key).is_ok_and(|found| found.is_some()))
    }

    /// Refuses a request whose id was used for another.
    pub fn check_unused(&self) -> Result<()> {
        self.key.iter().try_for_each(|key| self.host.lock().store.recall(key).map(drop))
    }

    /// Changes a journal, which takes too long for the store's lock, unless this request did so before. After a crash
    /// between the two, `work` is done again, so it must find that there is nothing left to do.
    pub fn outside(&self, work: impl FnOnce() -> Result<()>) -> Result<rpc::Done> {
        if self.key.as_ref().map(|key| self.host.lock().store.recall(key)).transpose()?.flatten().is_none() {
            work()?;
        }
        self.apply(Store::work_changed)
    }

    /// Makes a change, once however often the request is repeated. `work` returns the id of what it made or changed.
    pub fn change(&self, work: impl FnOnce(&Store, &mut Lent) -> Result<String>) -> Result<String> {
        let state = &mut *self.host.lock();
        let subject = state.store.once(self.key.as_ref(), || work(&state.store, &mut state.lent))?;
        self.host.settle_kept(state);
        Ok(subject)
    }

    /// [`Self::change`], for a method whose result doesn't depend on what it changed.
    pub fn apply(&self, work: impl FnOnce(&Store) -> Result<()>) -> Result<rpc::Done> {
        self.change(|store, _| work(store).map(|()| String::new())).and(Ok(rpc::DONE))
    }

    /// The name under which a journal records this request.
    pub fn actor(&self, environment: Option<&Environment>) -> &'static str {
        if self.who.role == Role::Owner { environment.map_or(OWNER, caller::actor_of) } else { "script" }
    }

    pub fn require_owner(&self, what: &str) -> Result<()> {
        if self.who.role == Role::Owner { Ok(()) } else { Err(owner_only(what)) }
    }

    fn answer<M: Method>(&self, params: M, method: impl FnOnce(&Self, M) -> Result<M::Output>) -> Result<Value> {
        serde_json::to_value(method(self, params)?).map_err(Error::doing("encode the result"))
    }
}

fn admit(host: &Host, who: Principal, request: Request) -> Result<(Context<'_>, Call)> {
    clients::check_standing(host, &who)?;
    let Request { method, params, id } = request;
    if id.as_ref().is_some_and(|id| id.is_empty() || id.chars().count() > NAME_CHARS) {
        return Err(Error::invalid(format!("A request id has 1 to {NAME_CHARS} characters.")));
    }
    // A stored hash of a secret could be cracked.
    let public =
        params.get("secret").and(params.as_object()).map(|all| all.iter().filter(|(name, _)| *name != "secret"));
    let public = public.map(|fields| Value::from_iter(fields.map(|(name, value)| (name.clone(), value.clone()))));
    let key = id.map(|id| RequestKey {
        client: who.client.as_ref().map(|client| client.0.clone()).unwrap_or_default(),
        id,
        fingerprint: secrets::hash(&format!("{method} {}", public.as_ref().unwrap_or(&params))),
    });
    let context = Context { host, who, key };
    // Whoever sets PATH chooses the program that is given the agent's sign-in.
    if params.get("environment").is_some_and(|environment| !environment.is_null()) {
        context.require_owner("an environment")?;
    }
    let call = Call::parse(context.who.role, &method, params)?;
    Ok((context, call))
}

fn route(cx: &Context, call: Call) -> Result<Value> {
    match call {
        Call::GetHostInfo(params) => cx.answer(params, |cx, _| cx.host.info()),
        Call::StopHost(params) => cx.answer(params, stop),
        Call::Drain(params) => cx.answer(params, queue::drain),
        Call::CreateLink(params) => cx.answer(params, clients::link),
        Call::ListFolders(params) => cx.answer(params, projects::folders),
        Call::GetUsage(params) => cx.answer(params, usage::report),
        Call::DismissAlert(params) => cx.answer(params, alerts::dismiss),
        Call::SetRemote(params) => cx.answer(params, remote::set),
        Call::GetSettings(params) => cx.answer(params, settings::get),
        Call::UpdateSettings(params) => cx.answer(params, settings::update),
        Call::ListAgents(params) => cx.answer(params, agents::list),
        Call::UseKey(params) => cx.answer(params, agents::use_key),
        Call::CheckAgent(params) => cx.answer(params, checkup::agent),
        Call::InstallAgent(params) => cx.answer(params, updates::install_agent),
        Call::ListUpdates(params) => cx.answer(params, updates::list),
        Call::UpdateHost(params) => cx.answer(params, updates::update_host),
        Call::ImportPalmier(params) => cx.answer(params, palmier::import),
        Call::Lend(params) => cx.answer(params, environment::lend),
        Call::ListProjects(params) => cx.answer(params, projects::list),
        Call::AddProject(params) => cx.answer(params, projects::add),
        Call::RemoveProject(params) => cx.answer(params, projects::remove),
        Call::ListClients(params) => cx.answer(params, clients::list),
        Call::AddClient(params) => cx.answer(params, clients::add),
        Call::RevokeClient(params) => cx.answer(params, clients::revoke),
        Call::RevokeAllClients(params) => cx.answer(params, clients::revoke_all),
        Call::RevokeSelf(params) => cx.answer(params, clients::revoke_self),
        Call::InviteClient(params) => cx.answer(params, pairing::invite),
        Call::Uninvite(params) => cx.answer(params, pairing::uninvite),
        Call::LinkClient(params) => cx.answer(params, clients::make_linked),
        Call::GetBrowser(params) => cx.answer(params, browser::get),
        Call::SignOut(params) => cx.answer(params, browser::sign_out),
        Call::GetPage(params) => cx.answer(params, browser::page),
        Call::ListPasswords(params) => cx.answer(params, passwords::list),
        Call::AddPassword(params) => cx.answer(params, passwords::add),
        Call::DeletePassword(params) => cx.answer(params, passwords::delete),
        Call::GiveSecret(params) => cx.answer(params, passwords::fills::give),
        Call::GetPhone(params) => cx.answer(params, phone::get),
        Call::ListPhoneUses(params) => cx.answer(params, phone::activity),
        Call::MakeOffer(params) => cx.answer(params, phone::offer),
        Call::TakeErrand(params) => cx.answer(params, phone::take),
        Call::AnswerErrand(params) => cx.answer(params, phone::answer),
        Call::ReportEvents(params) => cx.answer(params, phone::events::report),
        Call::Subscribe(params) => cx.answer(params, push::subscribe),
        Call::TestPush(params) => cx.answer(params, push::test),
        Call::Upload(params) => cx.answer(params, attachments::upload),
        Call::ListTasks(params) => cx.answer(params, tasks::list),
        Call::GetTask(params) => cx.answer(params, tasks::get),
        Call::CreateTask(params) => cx.answer(params, tasks::create),
        Call::UpdateTask(params) => cx.answer(params, tasks::update),
        Call::DeleteTask(params) => cx.answer(params, tasks::delete),
        Call::RunTask(params) => cx.answer(params, start::run),
        Call::DraftPlan(params) => cx.answer(params, start::plan),
        Call::PreviewSchedule(params) => cx.answer(params, slots::preview),
        Call::ListOccasions(params) => cx.answer(params, slots::history),
        Call::GetWebhook(params) => cx.answer(params, webhook::get),
        Call::ClearWaiting(params) => cx.answer(params, queue::clear),
        Call::RunOneOff(params) => cx.answer(params, start::run_one_off),
        Call::FollowUp(params) => cx.answer(params, commands::follow_up),
        Call::ConfirmRun(params) => cx.answer(params, commands::confirm),
        Call::GrantAccess(params) => cx.answer(params, commands::grant),
        Call::RetryRun(params) => cx.answer(params, commands::retry),
        Call::AbortRun(params) => cx.answer(params, commands::abort),
        Call::MarkRead(params) => cx.answer(params, commands::mark_read),
        Call::DeleteRun(params) => cx.answer(params, commands::delete),
        Call::ListRuns(params) => cx.answer(params, transcript::list),
        Call::GetRun(params) => cx.answer(params, transcript::get),
        Call::ListEvents(params) => cx.answer(params, transcript::events),
        Call::ReadBody(params) => cx.answer(params, transcript::body),
        Call::ListPending(params) => cx.answer(params, transcript::pending),
        Call::ReadFile(params) => cx.answer(params, files::read),
        Call::ListFiles(params) => cx.answer(params, files::list),
        Call::ListWork(params) => cx.answer(params, work::list),
        Call::GetWork(params) => cx.answer(params, work::get),
        Call::DiffWork(params) => cx.answer(params, work::diff),
        Call::ReadOutput(params) => cx.answer(params, work::output),
        Call::GetProof(params) => cx.answer(params, work::proofs::get),
        Call::ReadProof(params) => cx.answer(params, work::proofs::read),
        Call::ListKeys(params) => cx.answer(params, work::proofs::keys),
        Call::AddWork(params) => cx.answer(params, work::add),
        Call::RunWorkItem(params) => cx.answer(params, work::runs::run),
        Call::AdoptWork(params) => cx.answer(params, work::adopt),
        Call::WidenWork(params) => cx.answer(params, work::widen),
        Call::ApproveWork(params) => cx.answer(params, work::approve),
        Call::RequestChanges(params) => cx.answer(params, work::request_changes),
        Call::RejectWork(params) => cx.answer(params, work::reject),
        Call::LandWork(params) => cx.answer(params, work::land),
        Call::PushWork(params) => cx.answer(params, work::push),
        Call::NoticeWork(params) => cx.answer(params, work::notice),
        Call::ListPlans(params) => cx.answer(params, outbox::list),
        Call::GetPlan(params) => cx.answer(params, outbox::get),
        Call::ApprovePlans(params) => cx.answer(params, outbox::approve),
        Call::CancelPlan(params) => cx.answer(params, outbox::cancel),
        Call::SendPlan(params) => cx.answer(params, outbox::send),
        Call::GetLinear(params) => cx.answer(params, linear::setup::get),
        Call::ConnectLinear(params) => cx.answer(params, linear::setup::connect),
        Call::DisconnectLinear(params) => cx.answer(params, linear::setup::disconnect),
        Call::ListenToLinear(params) => cx.answer(params, linear::setup::listen),
        Call::ListTeams(params) => cx.answer(params, linear::teams),
        Call::ListIssues(params) => cx.answer(params, linear::issues),
        Call::GetIssue(params) => cx.answer(params, linear::issue),
        Call::ImportIssue(params) => cx.answer(params, linear::import),
        Call::PlanWrite(params) => cx.answer(params, linear::plan),
    }
}

fn stop(cx: &Context, _: rpc::StopHost) -> Result<rpc::Done> {
    // Through `apply`, so that repeating the request doesn't stop the next daemon.
    let mut first_time = false;
    let done = cx.apply(|_| {
        first_time = true;
        Ok(())
    })?;
    if first_time {
        cx.host.stop.notify_one();
    }
    Ok(done)
}

impl Handler for Host {
    fn authenticate(&self, token: &str) -> Result<Principal> {
        clients::authenticate(self, token)
    }

    fn redeem(&self, link: Redeem) -> Result<Credential> {
        clients::redeem(self, link)
    }

    async fn call(&self, who: Principal, request: Request) -> Result<Value> {
        let outcome = self.blocking(|host| admit(host, who, request).and_then(|(cx, call)| route(&cx, call))).await;
        outcome.inspect_err(|error| {
            if error.code == Code::Internal {
                tracing::error!("{error}");
            }
        })
    }

    async fn deliver(&self, delivery: Delivery) -> Result<()> {
        let take = if delivery.task.0 == LINEAR_HOOK { linear::webhook::deliver } else { webhook::deliver };
        self.blocking(move |host| take(host, delivery)).await
    }

    fn feed(&self, _: &Principal, after: u64) -> Pages<FeedItem> {
        streams::feed(self.clone(), after)
    }

    fn watch(&self, _: &Principal, run: RunId, after: u64) -> Pages<Entry> {
        streams::watch(self.clone(), run, after)
    }

    fn attend(&self, who: &Principal) -> Pages<Errands> {
        phone::attend(self.clone(), who.clone())
    }

    async fn revoked(&self, who: Principal) {
        let mut changes = self.feed.subscribe();
        loop {
            let who = who.clone();
            let standing = self.blocking(move |host| clients::check_standing(host, &who)).await;
            if standing.is_err_and(|error| error.code == Code::Unauthorized) || changes.changed().await.is_err() {
                return;
            }
        }
    }

    fn tunnel(&self) -> Option<String> {
        self.reach.route.borrow().as_ref().filter(|route| route.ticket.is_none()).map(|route| route.address.clone())
    }

    async fn pair(&self, nameplate: String, message: Vec<u8>, by_lan: bool) -> Result<Vec<u8>> {
        self.blocking(move |host| pairing::answer(host, &nameplate, &message, by_lan)).await
    }

    fn channel_key(&self) -> [u8; 32] {
        self.reach.key
    }

    async fn recognise(&self, key: [u8; 32]) -> Result<Principal> {
        self.blocking(move |host| clients::recognise(host, &key)).await
    }

    fn seen(&self, who: &Principal) {
        let (host, client) = (self.clone(), who.client.clone());
        tokio::task::spawn_blocking(move || client.map(|id| host.lock().store.mark_seen(&id, Time::now())));
    }

    fn count_dropped(&self) {
        self.reach.dropped.fetch_add(1, Ordering::Relaxed);
    }

    fn uplinks(&self) -> BoxStream<'static, Option<Uplink>> {
        values_of(&self.reach.uplink)
    }

    fn hear_of_relay(&self, news: News) {
        self.hear_news(news);
    }

    fn lan_ports(&self) -> BoxStream<'static, Option<u16>> {
        values_of(&self.reach.lan.wanted)
    }

    fn hear_of_lan(&self, opened: Result<Option<u16>, String>) {
        let _before = self.reach.lan.opened.send_replace(opened);
        self.attendance.stir.send_replace(());
    }

    fn id(&self) -> &HostId {
        &self.reach.id
    }
}

/// Its value now, and again each time that it is set.
fn values_of<T: Clone + Send + Sync + 'static>(sender: &watch::Sender<T>) -> BoxStream<'static, T> {
    let mut receiver = sender.subscribe();
    receiver.mark_changed();
    let next = async |mut receiver: watch::Receiver<T>| {
        receiver.changed().await.ok()?;
        let now = receiver.borrow_and_update().clone();
        Some((now, receiver))
    };
    stream::unfold(receiver, next).boxed()
}
