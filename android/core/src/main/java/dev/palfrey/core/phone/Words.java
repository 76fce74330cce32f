package dev.palfrey.core.phone;

import dev.palfrey.core.Clock;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Text and times as they go to a host. */
final class Words {
    private static final DateTimeFormatter RFC_3339 =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssXXX", Locale.ROOT);

    private Words() {}

    static String time(Instant instant, Clock clock) {
        return RFC_3339.format(instant.atZone(clock.now().getZone()));
    }

    static String now(Clock clock) {
        return RFC_3339.format(clock.now());
    }

    /** Never splits a character, and gives a null as empty. */
    static String cut(String text, int chars) {
        if (text == null || text.length() <= chars) return text == null ? "" : text;
        return text.substring(0, Character.isHighSurrogate(text.charAt(chars - 1)) ? chars - 1 : chars) + "\u2026";
    }
}
