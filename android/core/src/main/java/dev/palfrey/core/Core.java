package dev.palfrey.core;

import dev.palfrey.core.base.Loop;
import dev.palfrey.core.base.Refusal;
import dev.palfrey.core.phone.Decision;
import dev.palfrey.core.phone.News;
import java.util.Collections;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The whole client, of which a process has one. Its methods can be called from any thread, and none blocks. A future
 * ends when the work is done or on disk, so that a broadcast receiver can wait for it.
 */
public final class Core {
    private interface Step {
        void take(Hosts hosts) throws Exception;
    }

    private final Platform platform;
    private final Loop loop;
    private volatile Status status = new Status(0, 0, Collections.<Capability>emptySet());
    private Consumer<Status> listener = unheard -> {};
    private Hosts hosts;

    public Core(Platform platform) {
        this.platform = platform;
        loop = new Loop(platform);
    }

    /** Connects to every paired host, and stays connected. A second call does nothing. */
    public void start() {
        submit(Hosts::start);
    }

    /** Closes everything, for good. */
    public void stop() {
        loop.post(() -> {
            if (hosts != null) loop.attempt(hosts::close);
            loop.stop();
        });
    }

    /** The phone joined or left a network. */
    public void networkChanged() {
        submit(hosts -> {
            for (Host host : hosts.all()) host.connection.networkChanged();
        });
    }

    /** Timers stand still while the phone sleeps, so call this from a repeating alarm and when the screen comes on. */
    public void wake() {
        submit(hosts -> {
            for (Host host : hosts.all()) host.wake();
        });
    }

    /** Android may have granted or withdrawn a permission, or a step of the guide may be done. */
    public void permissionsChanged() {
        submit(Hosts::permissionsChanged);
    }

    /** A whole SMS, with its parts joined. */
    public CompletableFuture<Void> smsReceived(String sender, String body) {
        return submit(hosts -> hosts.hear(null, News.sms(platform.clock(), sender, body)));
    }

    /** {@code key} is the system's own for the notification, which stays the same when that is updated. */
    public CompletableFuture<Void> notificationPosted(
            String key, String packageName, String appName, String title, String text) {
        return submit(hosts -> {
            News news = News.notification(platform.clock(), packageName, appName, title, text);
            if (!platform.ownPackage().equals(packageName) && !news.isBlank()) hosts.hear(key, news);
        });
    }

    /** After this, the same words under the same key are news again. */
    public void notificationRemoved(String key) {
        submit(hosts -> hosts.notificationRemoved(key));
    }

    /**
     * A notification's Confirm or Abort button, with the fields of its {@link Notifier.Shown}. The core shows any
     * failure.
     */
    public CompletableFuture<Void> decide(String host, String run, String tag, String title, boolean confirm) {
        CompletableFuture<Void> decided = new CompletableFuture<>();
        submit(hosts -> {
            Decision decision =
                    new Decision(platform.notifier(), host, run, tag, title, confirm, () -> decided.complete(null));
            try {
                Host asked = hosts.get(host);
                // The tap may be what started this process.
                asked.connection.start();
                asked.connection.wake();
                decision.carryOut(asked.connection.calls, asked.pairing.client);
            } catch (Refusal unpaired) {
                decision.fail(unpaired);
            }
        }).whenComplete((nothing, cause) -> {
            if (cause != null) decided.completeExceptionally(cause);
        });
        return decided;
    }

    /** Sets one host's switch. */
    public CompletableFuture<Void> lend(String host, Capability capability, boolean on) {
        return submit(hosts -> hosts.lend(host, capability, on));
    }

    /** The latest that is known. Before the pairings have been read from disk, it has no hosts. */
    public Status status() {
        return status;
    }

    /** Calls this once the pairings have been read, and after each change. It replaces the listener before it. */
    public void onStatus(Consumer<Status> listener) {
        submit(hosts -> {
            this.listener = listener;
            listener.accept(status);
        });
    }

    /** A bridge for one load of the page. Close it when the page goes. */
    public Bridge bridge(Shell shell) {
        return new Bridge(loop, this::hosts, shell);
    }

    /** Made on the loop, since the caller may be the main thread, and this reads the disk. */
    private Hosts hosts() {
        if (hosts == null) {
            hosts = new Hosts(loop);
            hosts.watchers.add(() -> {
                status = hosts.status();
                listener.accept(status);
            });
        }
        loop.attempt(hosts::load);
        return hosts;
    }

    private CompletableFuture<Void> submit(Step step) {
        CompletableFuture<Void> done = new CompletableFuture<>();
        loop.post(() -> {
            try {
                step.take(hosts());
                done.complete(null);
            } catch (Exception cause) {
                done.completeExceptionally(cause);
                throw cause;
            }
        });
        return done;
    }
}
