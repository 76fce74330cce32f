package dev.palfrey.core.connection;

import java.util.Locale;

/** Why a session ended or never began. None of these is the host's sealed word. */
public enum Trouble {
    UNREACHABLE,
    /** The relay says that the host is not there. */
    AWAY,
    /** The relay turned the ticket down. */
    REFUSED;

    public String wireName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
