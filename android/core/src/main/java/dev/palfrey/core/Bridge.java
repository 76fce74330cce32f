package dev.palfrey.core;

/** The app's end of the JSON messages to and from the bundled page. Any thread can call it, and nothing blocks. */
public final class Bridge {
    Bridge() {}

    /** A message from the page. */
    public void receive(String message) { throw new UnsupportedOperationException(); }

    /** Takes the page to a route. It is held until the page has sent its first message. */
    public void open(String hash) { throw new UnsupportedOperationException(); }

    /** Takes the page to the pairing that this link offers. Anything else is ignored. */
    public void openLink(String link) { throw new UnsupportedOperationException(); }

    /** Ends the page's sessions. */
    public void close() { throw new UnsupportedOperationException(); }
}
