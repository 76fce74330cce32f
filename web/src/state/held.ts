// One host as the app holds it: its connection, its feed of changes, its facts, and what waits there.
import { batch, computed, signal } from "@preact/signals";
import type { ReadonlySignal } from "@preact/signals";
import { explain, Refusal } from "../connection/connection";
import type { Connection, Method, Params, Result } from "../connection/connection";
import { REPEATABLE } from "../connection/resuming";
import type { AgentInfo, FeedItem, HostInfo, Project, RpcError, Settings } from "../generated/protocol";
import type { Paired } from "../pairing/pairings";
import { hostLabel } from "../text/hosts";
import { everyPage, hosts } from "./host";
import { Needs } from "./needs";
import { Outbox } from "./outbox";
import { lastSeen } from "./presence";
import { routesOn } from "./routes";
import type { Routes } from "./routes";
import { Software } from "./software";
import { recall, remember, scopeOf } from "./storage";

export class Host {
  readonly info = signal<HostInfo | null>(null);
  readonly agents = signal<AgentInfo[] | null>(null);
  readonly projects = signal<Project[] | null>(null);
  readonly settings = signal<Settings | null>(null);
  readonly problem = signal<RpcError | null>(null);
  /** For while it is offline. */
  readonly lastSeen = signal<string | null>(null);
  readonly name = computed(() => this.info.value?.name ?? this.pairing?.name ?? "This host");
  readonly label: ReadonlySignal<string> = computed(() =>
    hostLabel(
      this.key,
      this.name.value,
      hosts.value.map(({ name }) => name.value),
    ),
  );
  /** Its part of a route: its id, or nothing for the host that let this browser in with a link. */
  readonly key: string;
  readonly to: Routes;
  readonly needs: Needs;
  readonly outbox: Outbox;
  readonly software: Software = new Software(this);
  private readonly listeners = new Set<(change: FeedItem) => void>();
  private following: Promise<void> | null = null;
  private refreshes = 0;

  constructor(
    readonly connection: Connection,
    readonly pairing: Paired | null,
  ) {
    this.key = pairing?.host ?? "";
    this.to = routesOn(() => this.key);
    this.needs = new Needs(this);
    this.outbox = new Outbox(this);
    this.lastSeen.value = recall(this.seenKey) as string | null;
    connection.reach.subscribe((reach) => {
      if (reach === "online") void this.refresh();
      if (reach !== "closed") this.noteContact();
    });
    connection.trouble.subscribe((trouble) => {
      if (trouble === null || trouble === "refused" || !pairing) return;
      void lastSeen(pairing).then((time) => time && (this.lastSeen.value = time));
    });
  }

  /** A read waits out a time offline. An action is refused then, since it would happen unseen and at some later time. */
  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    if (REPEATABLE.has(method)) return this.callWhenBack(method, params);
    if (this.connection.reach.peek() === "online") return this.send(method, params);
    throw new Refusal("unavailable", `Not sent: there is no connection to ${this.label.peek()}.`);
  }

  async callWhenBack<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    // A read made before the feed's starting point is fixed could miss a change for good.
    await (this.following ??= this.follow());
    return this.send(method, params);
  }

  send<M extends Method>(method: M, params: Params<M>, requestId?: string): Promise<Result<M>> {
    return this.connection.call(method, params, requestId).catch((thrown: unknown) => {
      if (thrown instanceof Refusal) thrown.host = this.key;
      throw thrown;
    });
  }

  onChange(listener: (change: FeedItem) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Each fact is taken by itself, so that a broken agents.toml doesn't also hide the settings. */
  async refresh(): Promise<void> {
    const mine = ++this.refreshes;
    const [host, agentPage, projectList, values] = await Promise.allSettled([
      this.call("host.info", {}),
      this.call("agent.list", {}),
      everyPage((cursor) => this.call("project.list", { cursor })),
      this.call("settings.get", {}),
    ]);
    if (mine !== this.refreshes) return;
    batch(() => {
      if (host.status === "fulfilled") this.info.value = host.value;
      if (agentPage.status === "fulfilled") this.agents.value = agentPage.value.items;
      if (projectList.status === "fulfilled") this.projects.value = projectList.value;
      if (values.status === "fulfilled") this.settings.value = values.value;
      const failure = [host, agentPage, projectList, values].find((outcome) => outcome.status === "rejected");
      this.problem.value = failure ? explain(failure.reason) : null;
    });
  }

  noteContact(): void {
    const { heardAt } = this.connection;
    if (heardAt === null) return;
    this.lastSeen.value = new Date(heardAt).toISOString();
    remember(this.seenKey, this.lastSeen.peek());
  }

  private get seenKey(): string {
    return `${scopeOf(this.key)}seen`;
  }

  private async follow(): Promise<void> {
    const failed = (thrown: unknown) => {
      this.following = null;
      this.problem.value = explain(thrown);
    };
    try {
      const { feed_seq } = await this.connection.call("host.info", {});
      this.connection.feed(feed_seq, { items: (changes) => this.publish(changes), failed });
    } catch (thrown) {
      failed(thrown);
      throw thrown;
    }
  }

  private publish(changes: FeedItem[]): void {
    batch(() => {
      for (const change of changes) for (const listener of this.listeners) listener(change);
    });
    if (changes.some((change) => change.kind === "host")) void this.refresh();
  }
}
