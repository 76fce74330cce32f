package dev.palfrey.core;

import java.util.Set;

/** What the foreground service shows and goes by. */
public final class Status {
    public final int hosts, connected;
    /** Those that are switched on for some host. */
    public final Set<Capability> switchedOn;

    public Status(int hosts, int connected, Set<Capability> switchedOn) {
        this.hosts = hosts;
        this.connected = connected;
        this.switchedOn = switchedOn;
    }
}
