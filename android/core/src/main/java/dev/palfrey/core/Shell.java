package dev.palfrey.core;

import java.io.IOException;
import java.util.Map;

/** What the bridge needs from the activity that shows the page. It is called off the main thread. */
public interface Shell {
    /** Hands one message to the page. Messages must arrive in order. */
    void post(String message);

    /** Asks Android for what this needs, and runs {@code done} on any thread once the owner has answered either way. */
    void requestPermission(Capability capability, Runnable done);

    /**
     * Whether each of {@code notifications}, {@code battery} and {@code restricted-settings} is done, in the order to
     * show.
     */
    Map<String, Boolean> steps();

    /** Opens the system's screen for one of the {@link #steps}. */
    void guide(String step);

    /** Each installed app's name, by its package. */
    Map<String, String> apps();

    /** It may block. {@code name} has no directory in it. */
    void save(String name, String type, byte[] data) throws IOException;
}
