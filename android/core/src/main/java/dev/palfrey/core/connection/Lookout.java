package dev.palfrey.core.connection;

/** Waits at the relay for a host that is away. The relay's word wakes a sleeping phone, which no timer would. */
final class Lookout implements Carrier.Events {
    private final Carrier carrier;
    private final Runnable onNews;

    Lookout(Network network, Way relay, Runnable onNews) {
        this.onNews = onNews;
        carrier = new RelayCarrier(network, relay, this);
    }

    void close() {
        carrier.close();
    }

    /** To the carrier, a host that comes and one that goes are both "away". */
    @Override
    public void lost(Trouble trouble) {
        close();
        if (trouble == Trouble.AWAY) onNews.run();
    }

    @Override
    public void ready() {}

    @Override
    public void record(byte[] record) {}

    @Override
    public void stirred() {}
}
