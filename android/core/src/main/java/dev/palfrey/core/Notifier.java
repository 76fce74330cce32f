package dev.palfrey.core;

/** Palfrey's own notifications. */
public interface Notifier {
    /** Replaces the one with the same tag. */
    void show(Shown shown);

    void cancel(String tag);

    /** Opens the app at this route, or else offers a notification that does. Android often forbids the first. */
    default void open(Shown shown) {
        show(shown);
    }

    final class Shown {
        public final String tag, title, body;
        /** The notice's kind, such as {@code confirmation}, {@code needs-input} or {@code note}. */
        public final String kind;
        /** The route that a tap gives to {@link Bridge#open}. */
        public final String hash;
        /**
         * With a {@code run} it has Confirm and Abort buttons, which call {@link Core#decide}. Otherwise that is null.
         */
        public final String host, run;

        public Shown(String tag, String kind, String title, String body, String hash, String host, String run) {
            this.tag = tag;
            this.kind = kind;
            this.title = title;
            this.body = body;
            this.hash = hash;
            this.host = host;
            this.run = run;
        }
    }
}
