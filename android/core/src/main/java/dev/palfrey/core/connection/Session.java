package dev.palfrey.core.connection;

import dev.palfrey.core.base.Loop;
import dev.palfrey.core.pairing.Pairing;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One sealed session by the best way: it tries several, with a head start for the LAN, and keeps the first that
 * answers.
 */
public final class Session {
    private static final long HEAD_START_MS = 500;

    /** They come on the loop, never before the session has been returned, and never after it is closed. */
    public interface Events {
        void frame(String text);

        /** A sealed record came. */
        void heard();

        void lost(Trouble trouble);
    }

    private final Network network;
    private final Pairing pairing;
    private final Set<Way> tried = new HashSet<>();
    private final Set<Line> racing = new HashSet<>();
    private final List<String> waiting = new ArrayList<>();
    private Events events;
    private Loop.Lease headStart = Loop.NONE;
    private Trouble trouble = Trouble.UNREACHABLE;
    /** Null once it has been tried. */
    private Way far;
    private Probe probe;
    private Line line;

    /** {@code far} can be null and {@code probePort} 0, but there must be some way to try. */
    Session(Network network, Pairing pairing, Set<Way> near, int probePort, Way far, Events events) {
        this.network = network;
        this.pairing = pairing;
        this.far = far;
        this.events = events;
        for (Way way : near) enter(way);
        if (probePort > 0) {
            probe = new Probe(network.loop, pairing.host, probePort, this::enter, () -> {
                probe = null;
                goOn();
            });
        }
        if (racing.isEmpty()) enterFar();
        else headStart = network.loop.after(HEAD_START_MS, this::enterFar);
    }

    /** Null until the host has answered. */
    public Way way() {
        return line == null ? null : line.way;
    }

    /** It waits for the handshake. */
    public void send(String frame) {
        if (line == null) waiting.add(frame);
        else line.send(frame);
    }

    public void check() {
        if (line != null) line.check();
    }

    public void close() {
        endRace();
        if (line != null) line.close();
    }

    /** Only once the host has answered. */
    void pingWhenIdleFor(long millis) {
        line.idleMs = millis;
    }

    void handTo(Events heir) {
        events = heir;
    }

    private void enter(Way way) {
        if (tried.add(way)) racing.add(new Entrant(way).own);
    }

    private void enterFar() {
        if (far != null) enter(far);
        far = null;
    }

    private void goOn() {
        if (racing.isEmpty()) enterFar();
        if (racing.isEmpty() && probe == null) events.lost(trouble);
    }

    private void endRace() {
        headStart.end();
        if (probe != null) probe.cancel();
        for (Line loser : racing) loser.close();
        racing.clear();
    }

    private final class Entrant implements Events {
        final Line own;

        Entrant(Way way) {
            own = new Line(network, pairing, way, this);
        }

        @Override
        public void heard() {
            if (line == null) {
                line = own;
                racing.remove(own);
                endRace();
                for (String frame : waiting) own.send(frame);
                waiting.clear();
            }
            events.heard();
        }

        @Override
        public void frame(String text) {
            events.frame(text);
        }

        @Override
        public void lost(Trouble why) {
            if (why != Trouble.UNREACHABLE) trouble = why;
            if (racing.remove(own)) goOn();
            else events.lost(why);
        }
    }
}
