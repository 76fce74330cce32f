package dev.palfrey.core;

import java.time.ZonedDateTime;

public interface Clock {
    /** Never goes back, and goes on during sleep, as {@code SystemClock.elapsedRealtime} does. */
    long elapsedMillis();

    /** The time of day in the phone's zone. Nothing expires by it. */
    ZonedDateTime now();
}
