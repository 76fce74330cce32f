package dev.palfrey.core.connection;

import dev.palfrey.core.base.Loop;
import java.util.concurrent.ThreadLocalRandom;

/** Says when to dial again, after a pause that doubles with each failure. */
final class Backoff {
    private static final long FIRST_MS = 250, AWAKE_MS = 4000;
    /** How often in a row the relay's word cuts the pause short. A host that restarts needs two. */
    private static final int MOST_SUMMONS = 3;

    private final Network network;
    private final Loop loop;
    private final Way far;
    private final long lastMs;
    private final Runnable dial;
    private Loop.Lease timer = Loop.NONE;
    private Lookout lookout;
    private long pauseMs = FIRST_MS, dueAt;
    private int summons;

    /** {@code dial} must call {@link #cancel}. */
    Backoff(Network network, Way far, long lastMs, Runnable dial) {
        this.network = network;
        this.far = far;
        this.lastMs = lastMs;
        this.dial = dial;
        loop = network.loop;
    }

    void failed(Trouble trouble) {
        // A relay that restarts must not get all of its phones back in the same instant.
        long delay = pauseMs / 2 + ThreadLocalRandom.current().nextLong(pauseMs / 2);
        dueAt = loop.now() + delay;
        timer = loop.after(delay, this::dialNow);
        // The timer would stand still if the phone fell asleep. The later tries can wait for the alarm or the relay.
        if (pauseMs <= AWAKE_MS) {
            loop.hold(delay + FIRST_MS);
        } else if (trouble == Trouble.AWAY && summons < MOST_SUMMONS) {
            lookout = new Lookout(network, far, () -> {
                summons++;
                dial.run();
            });
        }
        pauseMs = Math.min(2 * pauseMs, lastMs);
    }

    void dialNow() {
        summons = 0;
        dial.run();
    }

    /** By the clock that counts sleep, which the timer doesn't. */
    boolean isDue() {
        return loop.now() >= dueAt;
    }

    /** The next failure gets the shortest pause. */
    void reset() {
        pauseMs = FIRST_MS;
    }

    void cancel() {
        timer.end();
        if (lookout != null) lookout.close();
        lookout = null;
    }
}
