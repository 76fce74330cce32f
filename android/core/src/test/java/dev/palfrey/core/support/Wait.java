package dev.palfrey.core.support;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

public final class Wait {
    public static final int SECONDS = 40;

    private Wait() {}

    /** Gives the first value that is neither null nor false. */
    public static <T> T until(String what, Callable<T> check) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);
        for (long pause = 5; ; pause = Math.min(2 * pause, 100)) {
            T found = check.call();
            if (found != null && !Boolean.FALSE.equals(found)) return found;
            if (System.nanoTime() > deadline) throw new AssertionError("Gave up waiting for " + what + ".");
            Thread.sleep(pause);
        }
    }
}
