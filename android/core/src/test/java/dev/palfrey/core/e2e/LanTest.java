package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import dev.palfrey.core.support.Run;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.Rule;
import org.junit.Test;

/** The way to a host, as networks come and go. */
public class LanTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    @Test
    public void itFallsBackToTheRelayAndReturnsWithoutLosingOrDoublingAnything() throws Exception {
        rig.wifi("10.77.0.2");
        Daemon daemon = rig.daemonAtRelay();
        String host = phone.link(daemon, Capability.SMS_READ, Capability.SMS_SEND), task = daemon.listen("--on-sms");
        phone.goesBy("relay");
        daemon.openLan();
        phone.goesBy("lan");
        phone.page.call("dial", "host", host, "line", 1);
        phone.page.frame(1, "welcome");

        CountDownLatch release = new CountDownLatch(1);
        phone.device.afterAct = release::await;
        Run run = daemon.shell(
                Daemon.tool("sms", "send-sms-message", "to", "555", "body", "Hello"), "send-sms-message:555");
        until("the SMS", () -> !phone.device.acts.isEmpty());
        phone.sms("555", "word-1");
        rig.cutWifi();
        // Both of these leave on a line that is dead, and nothing tells the core so.
        release.countDown();
        phone.sms("555", "word-2");
        phone.goesBy("relay");
        assertTrue(run.results().getJSONObject("sms").getBoolean("ok"));
        assertEquals("unreachable", phone.page.lost(1));

        rig.wifi("10.77.0.2");
        phone.core.networkChanged();
        List<String> sent = new ArrayList<>(Arrays.asList("1", "2"));
        while (sent.size() < 30) {
            sent.add("" + (sent.size() + 1));
            phone.sms("555", "word-" + sent.size());
        }
        phone.goesBy("lan");
        assertEquals(sent, EventsTest.marks(daemon.heard(task, "word-30")));
        assertEquals(1, phone.device.acts.size());
    }

    @Test
    public void aRememberedAddressWorksWhenTheRelayIsDown() throws Exception {
        rig.wifi("10.77.0.2");
        // As on a network that drops broadcasts.
        phone.networks.clear();
        Daemon daemon = rig.daemonAtRelay();
        daemon.openLan();
        phone.link(daemon, Capability.BATTERY);
        phone.goesBy("lan");
        phone.crash();
        rig.stopRelay();
        phone.boot();
        phone.goesBy("lan");
        assertEquals(81, battery(daemon));
    }

    @Test
    public void withNoRelayItPairsOnTheLanAndFindsAHostThatHasMoved() throws Exception {
        rig.wifi("10.77.0.2");
        Daemon daemon = rig.daemon();
        daemon.openLan();
        phone.link(daemon, Capability.BATTERY);
        assertEquals("http://10.77.0.2:7300", phone.page.hosts().get(0).getString("address"));
        assertEquals(81, battery(daemon));

        phone.crash();
        rig.wifi("10.77.0.9");
        phone.boot();
        phone.goesBy("lan");
        assertEquals(81, battery(daemon));
    }

    private static int battery(Daemon daemon) throws Exception {
        return daemon.shell(Daemon.tool("it", "read-battery"), "read-battery")
                .results()
                .getJSONObject("it")
                .getInt("level");
    }
}
