package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import dev.palfrey.core.support.Run;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.json.JSONObject;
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

    @Test
    public void aPairingAtTheLanAddressUsesTheLanWhileTheRelayIsDownAndKeepsTheRelaysAddress() throws Exception {
        rig.wifi("10.77.0.2");
        phone.networks.clear();
        Daemon daemon = rig.daemonAtRelay();
        daemon.openLan();
        JSONObject invitation = daemon.cli("pair", "--link");
        rig.stopRelay();
        String host = phone.link(daemon, "10.77.0.2:7300", invitation.getString("code"), Capability.BATTERY);
        assertEquals(invitation.getString("address"), phone.page.hosts().get(0).getString("address"));
        phone.goesBy("lan");

        // As if the app had died before its first session.
        phone.crash();
        phone.disk.remove(host + ".lan");
        phone.boot();
        phone.goesBy("lan");
        assertEquals(81, battery(daemon));
    }

    @Test
    public void aPairingAtABareLanAddressAlsoWorksThroughTheRelay() throws Exception {
        rig.wifi("10.77.0.2");
        Daemon daemon = rig.daemonAtRelay();
        daemon.cli("settings", "set", "--lan", "true");
        phone.link(daemon, "10.77.0.2", daemon.cli("pair", "--link").getString("code"), Capability.BATTERY);
        phone.goesBy("lan");
        rig.cutWifi();
        phone.restart();
        phone.goesBy("relay");
        assertEquals(81, battery(daemon));
    }

    @Test
    public void aTunnelThatThePhoneWouldNotDialLeavesItTheLan() throws Exception {
        rig.wifi("10.77.0.2");
        Daemon daemon = rig.daemon();
        daemon.cli("init", "--tunnel", "http://tunnel.invalid");
        daemon.openLan();
        phone.link(daemon, "10.77.0.2:7300", daemon.cli("pair", "--link").getString("code"));
        assertEquals("http://10.77.0.2:7300", phone.page.hosts().get(0).getString("address"));
    }

    @Test
    public void aRequestIsDoneOnceWhicheverWayHearsOfItAndThoughTheLanDiesInSilence() throws Exception {
        Daemon daemon = onTheLanBesideARelay();
        List<Integer> connected = watchConnected();
        assertTrue(sendSms(daemon, "One"));
        phone.rests();
        rig.wifi("10.77.0.9");
        assertTrue(sendSms(daemon, "Two"));

        phone.goesBy("lan");
        phone.rests();
        rig.cutWifi();
        assertTrue(sendSms(daemon, "Three"));
        phone.goesBy("relay");
        assertEquals(Arrays.asList("One", "Two", "Three"), bodiesSent());
        assertFalse("It waited for a ping to fail.", connected.contains(0));
    }

    @Test
    public void aNoticeComesThoughTheLanDiesInSilence() throws Exception {
        Daemon daemon = onTheLanBesideARelay();
        List<Integer> connected = watchConnected();
        showsNotice(daemon);
        phone.rests();
        assertEquals("It left a LAN that works.", 1, connected.size());

        rig.cutWifi();
        showsNotice(daemon);
        phone.goesBy("relay");
        assertEquals(2, phone.everShown.size());
        assertFalse("It waited for a ping to fail.", connected.contains(0));
    }

    @Test
    public void theRelayStandsByAgainAfterItHasRestarted() throws Exception {
        Daemon daemon = onTheLanBesideARelay();
        List<Integer> connected = watchConnected();
        rig.stopRelay();
        assertTrue(sendSms(daemon, "One"));
        rig.startRelay();
        until("the host's return", () -> !daemon.cli("info").getJSONObject("remote").isNull("connected_since"));
        phone.core.networkChanged();
        phone.rests();
        rig.cutWifi();
        assertTrue(sendSms(daemon, "Two"));
        assertFalse("It left the LAN, or waited for a ping to fail.", connected.contains(0));
    }

    private Daemon onTheLanBesideARelay() throws Exception {
        rig.wifi("10.77.0.2");
        Daemon daemon = rig.daemonAtRelay();
        daemon.openLan();
        phone.link(daemon, Capability.SMS_SEND);
        phone.goesBy("lan");
        return daemon;
    }

    /** How many hosts are connected, now and after each change of way. */
    private List<Integer> watchConnected() {
        List<Integer> connected = new CopyOnWriteArrayList<>();
        phone.core.onStatus(status -> connected.add(status.connected));
        return connected;
    }

    private static boolean sendSms(Daemon daemon, String body) throws Exception {
        return daemon.shell(Daemon.tool("sms", "send-sms-message", "to", "555", "body", body), "send-sms-message:555")
                .results()
                .getJSONObject("sms")
                .optBoolean("ok");
    }

    private void showsNotice(Daemon daemon) throws Exception {
        Run held = daemon.ask("--agent", "shell", "--confirm", "true");
        until("the notice", () -> phone.everShown.stream().anyMatch(it -> held.id.equals(it.run)));
    }

    private List<String> bodiesSent() {
        List<String> bodies = new ArrayList<>();
        for (String act : phone.device.acts) bodies.add(act.substring(act.lastIndexOf('|') + 1));
        return bodies;
    }

    private static int battery(Daemon daemon) throws Exception {
        return daemon.shell(Daemon.tool("it", "read-battery"), "read-battery")
                .results()
                .getJSONObject("it")
                .getInt("level");
    }
}
