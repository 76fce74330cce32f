package dev.palfrey.core.connection;

import dev.palfrey.core.base.Loop;
import dev.palfrey.core.pairing.Pairing;
import dev.palfrey.core.seal.Bytes;
import dev.palfrey.core.seal.Channel;
import dev.palfrey.core.seal.Handshake;
import dev.palfrey.core.seal.KeyPair;
import java.security.GeneralSecurityException;
import java.util.ArrayDeque;
import java.util.Queue;

/** One sealed session by one way. It pings the host, and ends when that stops answering. */
final class Line implements Carrier.Events {
    /** How long until a ping: after a frame, so that a lost last record shows, and on a quiet line. */
    static final long SOON_MS = 2000, IDLE_MS = 20_000;
    private static final long FAR_PATIENCE_MS = 10_000, NEAR_PATIENCE_MS = 3000;
    /** An answer can't come before what was sent ahead of its question, even on a link this slow. */
    private static final long SLOWEST_BYTES_PER_MS = 8;

    private interface Step {
        void run() throws GeneralSecurityException;
    }

    final Way way;
    long idleMs = IDLE_MS;
    private final Loop loop;
    private final Pairing pairing;
    private final Session.Events events;
    private final Carrier carrier;
    private final Queue<byte[]> waiting = new ArrayDeque<>();
    private Handshake<Channel> handshake;
    private Channel channel;
    private Loop.Lease ping = Loop.NONE, deadline = Loop.NONE, awake = Loop.NONE;
    private long pingAt = Long.MAX_VALUE;
    private boolean isClosed;

    Line(Network network, Pairing pairing, Way way, Session.Events events) {
        loop = network.loop;
        this.pairing = pairing;
        this.way = way;
        this.events = events;
        carrier = way.ticket == null
                ? new SocketCarrier(network, way.address + "/sealed", this)
                : new RelayCarrier(network, way, this);
        expectAnswer();
    }

    void send(String frame) {
        waiting.add(Bytes.utf8(frame));
        guarded(this::flush);
    }

    /** Finds out now whether the host is still there. */
    void check() {
        if (channel == null) return;
        guarded(() -> {
            ping.end();
            pingAt = Long.MAX_VALUE;
            carrier.send(channel.ping());
            expectAnswer();
        });
    }

    void close() {
        if (isClosed) return;
        isClosed = true;
        ping.end();
        stopWaiting();
        if (channel != null) loop.attempt(() -> carrier.send(channel.bye()));
        carrier.close();
    }

    @Override
    public void ready() {
        guarded(() -> {
            handshake = Channel.greet(pairing.channelKey, pairing.hostKey, KeyPair.fresh());
            carrier.send(handshake.message);
        });
    }

    @Override
    public void record(byte[] record) {
        guarded(() -> {
            if (Channel.isReset(record)) lost(Trouble.UNREACHABLE);
            else if (channel != null) take(channel.open(record));
            else if (handshake != null && Channel.isWelcome(record)) channel = handshake.finish(record);
        });
    }

    @Override
    public void stirred() {
        if (loop.now() >= pingAt) check();
    }

    @Override
    public void lost(Trouble trouble) {
        if (isClosed) return;
        close();
        events.lost(trouble);
    }

    private void take(Channel.Opened opened) throws GeneralSecurityException {
        if (opened == Channel.Opened.JUNK) {
            pingWithin(SOON_MS);
        } else if (opened == Channel.Opened.BROKEN) {
            lost(Trouble.UNREACHABLE);
        } else {
            stopWaiting();
            if (opened.reply != null) carrier.send(opened.reply);
            pingWithin(opened.frame == null ? idleMs : SOON_MS);
            flush();
            stirred();
            events.heard();
            if (opened.frame != null && !isClosed) events.frame(Bytes.text(opened.frame));
        }
    }

    private void flush() throws GeneralSecurityException {
        while (channel != null && channel.hasRoom() && !waiting.isEmpty()) {
            for (byte[] record : channel.seal(waiting.remove())) carrier.send(record);
            pingWithin(SOON_MS);
        }
    }

    /** Never puts a ping off, or a host that talks without a pause would hear nothing and hang up. */
    private void pingWithin(long delay) {
        long at = loop.now() + delay;
        if (at >= pingAt) return;
        ping.end();
        pingAt = at;
        ping = loop.after(delay, this::check);
    }

    private void expectAnswer() {
        if (deadline != Loop.NONE) return;
        long backlog = channel == null ? 0 : channel.unacknowledged();
        long patience = (way.isLan() ? NEAR_PATIENCE_MS : FAR_PATIENCE_MS) + backlog / SLOWEST_BYTES_PER_MS;
        deadline = loop.after(patience, () -> lost(Trouble.UNREACHABLE));
        awake = loop.hold(patience + SOON_MS);
    }

    private void stopWaiting() {
        deadline.end();
        awake.end();
        deadline = awake = Loop.NONE;
    }

    private void guarded(Step step) {
        try {
            if (!isClosed) step.run();
        } catch (GeneralSecurityException notTheHost) {
            lost(Trouble.UNREACHABLE);
        }
    }
}
