package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.Capability;
import dev.palfrey.core.base.Json;
import dev.palfrey.core.seal.Bytes;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.json.JSONObject;
import org.junit.Rule;
import org.junit.Test;

/** How a pairing begins, is kept and ends. */
public class PairingTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    @Test
    public void aWrongOrUsedCodeIsRefusedAndKeysAreStoredOnlyWrapped() throws Exception {
        JSONObject invitation = rig.daemonAtRelay().cli("pair");
        String address = invitation.getString("address"), code = invitation.getString("code");
        String wrong = code.substring(0, code.length() - 1) + (code.endsWith("2") ? "3" : "2");
        assertEquals("unauthorized", phone.page.refusal("pair", "address", address, "code", wrong, "label", "Pixel"));
        assertEquals(
                "invalid", phone.page.refusal("pair", "address", "http://example.com", "code", code, "label", "Pixel"));
        assertEquals("unavailable",
                phone.page.refusal("pair", "address", "http://127.0.0.1:1", "code", code, "label", "Pixel"));
        assertEquals(Collections.emptyMap(), phone.disk);

        JSONObject host =
                phone.page.object("pair", "address", address, "code", code.toLowerCase(Locale.ROOT), "label", "Pixel");
        assertEquals(invitation.getString("client"), host.getString("client"));
        assertEquals("not-found", phone.page.refusal("pair", "address", address, "code", code, "label", "Pixel"));
        byte[] secrets = phone.keystore.values().iterator().next();
        for (byte[] part : Arrays.asList(Arrays.copyOf(secrets, 30), Arrays.copyOfRange(secrets, 32, 62))) {
            assertFalse(phone.stored("").replace("\\", "").contains(Bytes.base64(part)));
        }
    }

    @Test
    public void pairingAgainStartsWithEverySwitchOff() throws Exception {
        Daemon daemon = rig.daemon();
        String host = phone.link(daemon, Capability.LOCATION);
        assertEquals(EnumSet.of(Capability.LOCATION), phone.core.status().switchedOn);
        assertEquals(host, phone.link(daemon));
        assertEquals(1, phone.page.hosts().size());
        assertEquals(Collections.emptySet(), phone.core.status().switchedOn);
    }

    @Test
    public void aRevocationDeletesAllThatThePhoneHeldOfThatHost() throws Exception {
        Daemon daemon = rig.daemonAtRelay();
        String host = phone.link(daemon, Capability.SMS_READ);
        phone.sms("555", "word-1");
        daemon.cli("clients", "revoke", phone.page.hosts().get(0).getString("client"));
        until("the pairing to go", () -> phone.page.hosts().isEmpty());
        assertEquals("", phone.stored(host));
        assertFalse(phone.stored("").contains("word-1"));
    }

    @Test
    public void aPairingNeverOutlivesItsOutboxAndLeavesNothingBehind() throws Exception {
        String host = phone.link(rig.daemon(), Capability.SMS_READ);
        phone.sms("555", "word-1");
        until("the host to have it", () -> !phone.stored(host + ".outbox").contains("word-1"));
        phone.stuck = ".pairing";
        assertEquals("internal", phone.page.refusal("forget", "host", host));
        assertTrue(phone.disk.containsKey(host + ".outbox"));

        phone.stuck = ".outbox";
        assertEquals("internal", phone.page.refusal("forget", "host", host));
        phone.crash();
        phone.stuck = null;
        phone.boot();
        assertEquals(Collections.emptyList(), phone.page.hosts());
        assertEquals(Collections.emptyMap(), phone.disk);
        assertTrue(phone.faults.removeIf(fault -> fault instanceof IOException));
    }

    @Test
    public void theRelaysWordDeletesNothing() throws Exception {
        Daemon daemon = rig.daemonAtRelay();
        String host = phone.link(daemon), client = phone.page.hosts().get(0).getString("client");
        String ticket = Json.parse(phone.stored(host + ".pairing")).getJSONObject("admission").getString("ticket");
        assertTrue(rig.relayTakes(ticket));
        daemon.kill();
        phone.goesBy(null);
        assertTrue(comesTo(host, "away", 100));

        phone.crash();
        daemon.start();
        daemon.cli("clients", "revoke", client);
        until("the relay to hear of that", () -> !rig.relayTakes(ticket));
        phone.boot();
        assertTrue(comesTo(host, "refused", 200));
        assertEquals(1, phone.page.hosts().size());
    }

    @Test
    public void aHostThatComesBackToTheRelayIsDialledWithoutWaitingForTheBackoff() throws Exception {
        Daemon daemon = rig.daemonAtRelay();
        String host = phone.link(daemon);
        daemon.kill();
        // The page's dial makes the core try too, and each failure doubles its delay, up to 15 seconds or more.
        for (int line = 0; line < 2000; line += 100) assertTrue(comesTo(host, "away", line));
        long start = System.nanoTime();
        daemon.start();
        phone.goesBy("relay");
        assertTrue(System.nanoTime() - start < TimeUnit.SECONDS.toNanos(14));
    }

    @Test
    public void aPairingOutlastsAKeystoreThatFailsForAWhile() throws Exception {
        phone.link(rig.daemon());
        phone.isKeystoreDown = true;
        phone.restart();
        assertEquals(0, phone.page.hosts().size());
        phone.isKeystoreDown = false;
        phone.core.wake();
        until("the connection", () -> phone.core.status().connected == 1);
        assertTrue(phone.faults.removeIf(fault -> fault instanceof GeneralSecurityException));
    }

    /** Dials until a line is lost to this trouble. */
    private boolean comesTo(String host, String trouble, int firstLine) throws Exception {
        AtomicInteger line = new AtomicInteger(firstLine);
        return until(trouble, () -> {
            phone.page.call("dial", "host", host, "line", line.incrementAndGet());
            return phone.page.lost(line.get()).equals(trouble);
        });
    }
}
