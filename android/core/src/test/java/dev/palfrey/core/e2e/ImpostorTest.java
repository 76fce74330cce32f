package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.seal.Bytes;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Impostor;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Rule;
import org.junit.Test;

/** Whoever answers at a host's address can't use up the phone's memory or keep it dialling. */
public class ImpostorTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    private int port() throws Exception {
        return URI.create(phone.page.hosts().get(0).getString("address")).getPort();
    }

    @Test
    public void aMessageWithNoEndIsCutOff() throws Exception {
        Daemon daemon = rig.daemon();
        phone.link(daemon);
        daemon.kill();
        // More than the kernel's buffers take.
        int mebibytes = 64;
        AtomicInteger most = new AtomicInteger();
        Impostor.Script flood = out -> {
            Impostor.announce(out, 1L << 40);
            for (int sent = 1; sent <= mebibytes; sent++) {
                out.write(new byte[1 << 20]);
                most.accumulateAndGet(sent, Math::max);
            }
        };
        try (Impostor host = new Impostor(port(), flood)) {
            until("the flood's end", () -> host.hangUps.get() > 0 || most.get() == mebibytes);
            assertTrue(most + " MiB", most.get() < mebibytes);
        }
    }

    @Test
    public void aRelayThatKeepsAnnouncingTheHostIsNotDialledWithoutAPause() throws Exception {
        phone.link(rig.daemonAtRelay());
        rig.stopRelay();
        byte[] news = Bytes.utf8("INFO {}\r\nPONG\r\nMSG palfrey.any.all 2 0\r\n\r\n");
        Impostor.Script announce = out -> {
            Impostor.announce(out, news.length);
            out.write(news);
        };
        try (Impostor relay = new Impostor(port(), announce)) {
            // Each failure doubles the delay, until the core leaves the rest to the relay's word.
            until("a long backoff", () -> {
                phone.core.wake();
                return relay.callers.get() > 10;
            });
            until("a quiet second", () -> {
                int before = relay.callers.get();
                Thread.sleep(1000);
                return relay.callers.get() == before;
            });
        }
    }
}
