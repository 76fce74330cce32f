package dev.palfrey.core.connection;

import java.util.Objects;

/** One place at which a host may be reached. */
public final class Way {
    final String address;
    /** Null unless the address is a relay's. */
    final String ticket;

    Way(String address, String ticket) {
        this.address = address;
        this.ticket = ticket;
    }

    static Way nearby(String ip, int port) {
        return new Way("http://" + ip + ":" + port, null);
    }

    /** Only a private address may be plain HTTP. */
    boolean isLan() {
        return ticket == null && address.startsWith("http://");
    }

    public String kind() {
        return isLan() ? "lan" : ticket == null ? "direct" : "relay";
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Way && address.equals(((Way) other).address)
                && Objects.equals(ticket, ((Way) other).ticket);
    }

    @Override
    public int hashCode() {
        return address.hashCode();
    }
}
