package dev.palfrey.core;

import java.util.concurrent.CompletableFuture;

/**
 * The whole client, of which a process has one. Its methods can be called from any thread, and none blocks. A future ends
 * when the work is done or on disk, so that a broadcast receiver can wait for it.
 */
public final class Core {
    public Core(Platform platform) {}

    /** Connects to every paired host, and stays connected. A second call does nothing. */
    public void start() { throw new UnsupportedOperationException(); }

    /** Closes everything, for good. */
    public void stop() { throw new UnsupportedOperationException(); }

    /** The phone joined or left a network. */
    public void networkChanged() { throw new UnsupportedOperationException(); }

    /** Timers stand still while the phone sleeps, so call this from a repeating alarm and when the screen comes on. */
    public void wake() { throw new UnsupportedOperationException(); }

    /** Android may have granted or withdrawn a permission, or a step of the guide may be done. */
    public void permissionsChanged() { throw new UnsupportedOperationException(); }

    /** A whole SMS, with its parts joined. */
    public CompletableFuture<Void> smsReceived(String sender, String body) { throw new UnsupportedOperationException(); }

    /** {@code key} is the system's own for the notification, which stays the same when that is updated. */
    public CompletableFuture<Void> notificationPosted(String key, String packageName, String appName, String title, String text) {
        throw new UnsupportedOperationException();
    }

    /** After this, the same words under the same key are news again. */
    public void notificationRemoved(String key) { throw new UnsupportedOperationException(); }

    /** A notification's Confirm or Abort button, with the fields of its {@link Notifier.Shown}. The core shows any failure. */
    public CompletableFuture<Void> decide(String host, String run, String tag, String title, boolean confirm) {
        throw new UnsupportedOperationException();
    }

    /** Sets one host's switch. */
    public CompletableFuture<Void> lend(String host, Capability capability, boolean on) { throw new UnsupportedOperationException(); }

    /** The latest that is known. Before the pairings have been read from disk, it has no hosts. */
    public Status status() { throw new UnsupportedOperationException(); }

    /** Calls this once the pairings have been read, and after each change. It replaces the listener before it. */
    public void onStatus(java.util.function.Consumer<Status> listener) { throw new UnsupportedOperationException(); }

    /** A bridge for one load of the page. Close it when the page goes. */
    public Bridge bridge(Shell shell) { throw new UnsupportedOperationException(); }
}
