package dev.palfrey.core.e2e;

import static dev.palfrey.core.support.Wait.until;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import dev.palfrey.core.base.Json;
import dev.palfrey.core.seal.Bytes;
import dev.palfrey.core.support.Daemon;
import dev.palfrey.core.support.Page;
import dev.palfrey.core.support.Phone;
import dev.palfrey.core.support.Rig;
import java.security.KeyFactory;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.Collections;
import org.bouncycastle.util.encoders.Hex;
import org.json.JSONArray;
import org.json.JSONObject;
import org.junit.Rule;
import org.junit.Test;

/** What the bundled page can ask of the app. */
public class BridgeTest {
    @Rule
    public final Rig rig = new Rig();
    private final Phone phone = rig.phone;

    /** What comes before a bare Ed25519 key in X.509. */
    private static final byte[] KEY_PREFIX = Hex.decode("302a300506032b6570032100");

    @Test
    public void aLineCarriesThePagesOwnCallsAndStreams() throws Exception {
        Daemon daemon = rig.daemonAtRelay();
        String host = phone.link(daemon);
        Page page = phone.page;
        String prompt = String.join("", Collections.nCopies(20_000, "°C/ "));
        page.bridge.receive(Json.object("id", -1, "call", "dial", "host", host, "line", 7).toString());
        page.send(7, "type", "call", "id", 1, "method", "task.create", "request_id", "once",
                "params", Json.object("agent", "echo", "prompt", prompt + "end"));
        page.frame(7, "welcome");
        assertEquals(prompt + "end", page.frame(7, "reply").getJSONObject("result").getString("prompt"));
        page.send(7, "type", "feed", "id", 2, "after", 0);
        assertEquals(2, page.frame(7, "changes").getInt("id"));
        assertTrue(page.events("heard").size() > page.events("frame").size());

        page.call("dial", "host", host, "line", 8);
        page.frame(8, "welcome");
        page.call("close", "line", 7);
        int changes = page.events("changed").size();
        daemon.kill();
        assertTrue(page.lost(8).matches("away|unreachable"));
        until("the page to be told", () -> page.events("changed").size() > changes);
        assertEquals(1, page.events("lost").size());
    }

    @Test
    public void theApprovalKeySignsApprovalsAndNothingElse() throws Exception {
        Daemon daemon = rig.daemon();
        String host = phone.link(daemon), text = "palfrey approval\nof this °";
        String key = Json.objects(daemon.cli("clients"), "items").get(0).getString("approval_key");
        Signature check = Signature.getInstance("Ed25519");
        check.initVerify(KeyFactory.getInstance("Ed25519")
                .generatePublic(new X509EncodedKeySpec(Bytes.join(KEY_PREFIX, Bytes.fromBase64(key)))));
        check.update(Bytes.utf8(text));
        assertTrue(check.verify(Bytes.fromBase64((String) phone.page.call("sign", "host", host, "text", text))));
        assertEquals("forbidden", phone.page.refusal("sign", "host", host, "text", "palfrey approval of this"));
    }

    @Test
    public void lendingSetsTheSwitchAndAsksForThePermission() throws Exception {
        Daemon daemon = rig.daemon();
        phone.device.granted.clear();
        String host = phone.link(daemon);
        JSONObject before = phone.page.object("lending", "host", host);
        assertEquals(10, Json.objects(before, "capabilities").size());
        assertFalse(before.toString().contains("true"));

        phone.page.call("guide", "step", "battery");
        JSONObject after = phone.page.object("lend", "host", host, "capability", "sms-send", "on", true);
        JSONObject sms = Json.objects(after, "capabilities").get(3);
        assertEquals("sms-send true true", sms.get("capability") + " " + sms.get("on") + " " + sms.get("granted"));
        assertTrue(Json.objects(after, "steps").get(0).getBoolean("done"));
        assertEquals(Arrays.asList("guide battery", "permit SMS_SEND"), phone.page.asked);
        phone.offers(daemon, 1);

        phone.page.call("forget", "host", host);
        assertEquals("", phone.stored(host));
        until("the host to see it go", () -> !daemon.cli("phone").getBoolean("connected"));
    }

    @Test
    public void aLinkWaitsForThePageAndOtherLinksAreIgnored() throws Exception {
        Page page = phone.page;
        page.bridge.openLink("palfrey://app/#pair=7k2mq-xo4il&at=http://10.0.0.5:7258");
        page.bridge.openLink("palfrey://app/#/settings");
        Phone.done(phone.core.smsReceived("555", "This only waits for the core's thread."));
        assertEquals(0, page.events("open").size());
        page.hosts();
        page.bridge.open("#/on/abc/runs/def");
        until("both routes", () -> page.events("open").size() == 2);
        assertEquals("#pair=7K2MQX0411&at=http%3A%2F%2F10.0.0.5%3A7258", page.events("open").get(0).getString("hash"));
        assertEquals("#/on/abc/runs/def", page.events("open").get(1).getString("hash"));
    }

    @Test
    public void theActivitysCallsGetCheckedArguments() throws Exception {
        Page page = phone.page;
        page.bridge.receive("not JSON");
        assertEquals("org.example.chat", ((JSONArray) page.call("apps")).getJSONObject(0).getString("package"));
        page.call("save", "name", "../../a.txt", "type", "text/plain", "data", "aGk=");
        assertEquals("invalid", page.refusal("save", "name", "a", "type", "text/plain", "data", "!"));
        assertEquals("invalid", page.refusal("guide", "step", "factory-reset"));
        assertEquals("invalid", page.refusal("lend", "host", "abc", "capability", "camera", "on", true));
        assertEquals("invalid", page.refusal("send", "line", "seven", "text", "{}"));
        assertEquals("not-found", page.refusal("dial", "host", "abc", "line", 1));
        assertEquals("not-found", page.refusal("reboot"));
        assertEquals(Arrays.asList("save a.txt text/plain hi"), page.asked);
    }
}
